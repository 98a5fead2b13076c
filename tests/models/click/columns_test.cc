// Reading click logs: which columns are recognised, and which features their cells give.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ps/base/hash.h"
#include "ps/base/random.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "worker/data/click/bins.h"
#include "worker/data/click/click_data.h"

namespace rowhouse {
namespace {

using enum ColumnKind;
using testing::ElementsAre;
using testing::HasSubstr;

Dataset Load(std::string_view text, ClickOptions options = {}) {
  const TempFolder folder;
  options.input = folder.Write("log", text);
  return LoadClicks(options);
}

std::vector<ColumnKind> KindsOf(const Dataset& data) {
  std::vector<ColumnKind> kinds(data.columns->all.size());
  std::ranges::transform(data.columns->all, kinds.begin(), &Column::kind);
  return kinds;
}

std::string Rows(int count, const std::function<std::string(int)>& row) {
  std::string text;
  for (int i = 0; i < count; ++i) text += row(i) + '\n';
  return text;
}

TEST(ClickColumns, AreRecognisedByNamesAndValues) {
  const std::string text =
      ",userId,city,price,tags,shop,zip5,session,seen,bought\n" + Rows(1200, [](int i) {
        return fmt::format("{},{},New Town {},{},a|b{},{},0{},s{},{} {} 7,{}", i, i % 50, i % 9,
                           i % 7 == 0 ? "NA" : fmt::format("{}.5", i % 90), i % 4, i % 400, i % 30,
                           i, i, i % 3, i % 3 == 0 ? "Yes" : "no");
      });
  const Dataset data = Load(text);
  EXPECT_THAT(KindsOf(data), ElementsAre(kIgnored, kCategory, kCategory, kNumber, kList,
                                         kNumberAndId, kCategory, kIgnored, kList, kLabel));
  EXPECT_FLOAT_EQ(data.columns->positive_share, 1 / 3.0F);
  EXPECT_THAT(KindsOf(Load(text, {.id_columns = {"session", "6"}, .ignore_columns = {"CITY"}})),
              ElementsAre(kIgnored, kCategory, kIgnored, kNumber, kList, kCategory, kCategory,
                          kCategory, kList, kLabel));
}

TEST(ClickColumns, OfCriteoAreCountsAndIdsWhateverTheFirstRowsHold) {
  const Dataset data = Load(Rows(30, [](int i) {
    std::string row = std::to_string(i % 2);
    for (int column = 1; column < 40; ++column)
      row += column % 5 == 0 ? "\t" : column <= 13 ? fmt::format("\t{}", i) : "\t12345678";
    return row;
  }));
  EXPECT_EQ(data.train.rows(), 30);
  EXPECT_EQ(data.columns->numbers(), 13);
  EXPECT_EQ(data.columns->fields(), 39);
}

TEST(ClickColumns, GiveTheSameRowsHoweverTheyWereSaved) {
  const uint64_t clean =
      Load("label,user,n,tags\n1,7,2.5,a|b\n0,,,\n0,8,3,c\n").train.fingerprint();
  for (const char* text : {"\xEF\xBB\xBFlabel;user;n;tags\r\n1;7.0;2,5;\"a|b\"\r\n0;NA;NaN;"
                           "\r\n\r\n0; 8 ;3;c\r\n;;;\r\n",
                           "Clicks,,,\nlabel,user,n,tags,\nTRUE,7,2.5,\"['a', "
                           "'b']\",\nFALSE,,,[],\nlabel,user,n,tags,\nFALSE,8,3,['c'],\n",
                           "user\tn\ttags\tlabel\n7\t2.5\ta|b\t+1\n\t\t\t-1\n8\t3\tc\t-1",
                           R"({"label": true, "user": 7, "n": 2.5, "tags": ["a", "b"]}
           {"label": false, "user": null, "tags": []}
           {"tags": ["c"], "n": "3", "user": "8", "label": false})"}) {
    EXPECT_EQ(Load(text).train.fingerprint(), clean) << text;
  }
}

TEST(ClickColumns, ReadNumbersAsSpreadsheetsFormatThem) {
  const uint64_t clean = Load("label;n\n1;999\n0;1234\n1;1234567.5\n").train.fingerprint();
  for (const char* text :
       {"label;n\n1;999\n0;1,234\n1;1,234,567.5\n", "label;n\n1;$999\n0;$1,234\n1;$1,234,567.50\n",
        "label;n\n1;999,0\n0;1.234,0\n1;1.234.567,5\n",
        "label;n\n1;999 %\n0;1 234 %\n1;1 234 567,5 %\n"}) {
    EXPECT_EQ(Load(text).train.fingerprint(), clean) << text;
  }
  EXPECT_EQ(Load("label;n\n1;1,234\n0;2,500\n").train.fingerprint(),
            Load("label;n\n1;1.234\n0;2.5\n").train.fingerprint());
}

TEST(ClickColumns, HaveAHeaderEvenIfOneOfItsNamesIsAlsoAValue) {
  EXPECT_EQ(Load("clicked,user,mobile\nyes,a,mobile\nno,b,web\n").columns->label(), 0);
}

TEST(ClickColumns, HaveThePositiveLabelThatTheManualNames) {
  for (const auto& [positive, negative] :
       {std::pair("1", "2"), {"true", "zero"}, {"yes", "no"}, {">50K", "<=50K"}, {"4", "3"}}) {
    for (const bool positive_first : {false, true}) {
      const Dataset data =
          Load(fmt::format("label,x\n{},a\n{},b\n", positive_first ? positive : negative,
                           positive_first ? negative : positive));
      EXPECT_EQ(data.columns->positive, positive);
      std::vector<uint32_t> tags;
      data.train.Scan([&](const Example& row) { tags.push_back(row.tags[0]); });
      EXPECT_THAT(tags, ElementsAre(positive_first ? 1 : 0, positive_first ? 0 : 1));
    }
  }
}

TEST(ClickColumns, OfLibffmAreItsFields) {
  const Dataset data = Load("# made by hand\n1 0:5:1 2:9:-3 2:4:0 # a remark\n0 1:5:1\n0\n");
  EXPECT_EQ(data.columns->fields(), 3);
  std::vector<std::tuple<Key, uint32_t, float>> found;
  data.train.Scan([&](const Example& row) {
    for (size_t i = 0; const Feature feature : row.features)
      found.emplace_back(Key{feature.key}, uint32_t{feature.field}, row.weights[i++]);
  });
  EXPECT_THAT(found, ElementsAre(std::tuple(FeatureKey(HashBytes("0"), "5"), 0, 1),
                                 std::tuple(FeatureKey(HashBytes("2"), "9"), 2, -2),
                                 std::tuple(FeatureKey(HashBytes("1"), "5"), 1, 1)));
  EXPECT_EQ(data.train.rows(), 3);
}

TEST(ClickColumns, NameTheLineAndTheCauseOfAFault) {
  const std::string good =
      "label,n\n" + Rows(100, [](int i) { return fmt::format("{},{}", i % 2, i); });
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {good + "2,5\n", R"(log:102: the label "label" has a third value, "2")"},
           {good + "1,many\n", R"(log:102: column "n" holds numbers, and "many" is none)"},
           {good + "1,2,3\n", "log:102: the row has 3 cell(s) where the table has 2"},
           {good + "1,\"2\n", "log:102: a quote opens a cell"},
           {"label,n\n1,2\n1,3\n", R"(is "1" in every row)"},
           {"a,b\nx,p\ny,q\nz,r\n", "cannot tell the label"},
           {"label,n,n\n1,2,3\n0,4,5\n", R"(two columns are named "n")"},
           {Rows(9, [](int i) { return fmt::format("{} 3:1", i % 2); }) + "0 4:x\n",
            R"(log:10: "4:x" is not index:value)"},
           {"1 5000:3:1\n0 1:1:1\n", "number the fields from 0 to 1023"},
           {"just some words\n", "not a click log"}}) {
    EXPECT_THAT(ErrorOf([&text = text] { Load(text); }), HasSubstr(cause));
  }
  EXPECT_THAT(ErrorOf([&] { Load(good, {.id_columns = {"user"}}); }),
              HasSubstr(R"(has no column "user")"));
}

TEST(ClickColumns, SurviveAnyChangeOfAByte) {
  Random random(1);
  for (const std::string_view text :
       {"label,a,n\n1,\"x|y\",2\n0,z,3\n1,z,\n", "{\"y\":1,\"a\":[1]}\n{\"y\":0,\"b\":2}\n",
        "1 0:1:1\n0 1:2:3\n"}) {
    size_t read = 0;
    for (int trial = 0; trial < 200; ++trial) {
      constexpr std::string_view kBytes = "\",|:[]{}\n\t 01a\x1f\xff";
      std::string changed(text);
      changed[random.Below(changed.size())] = kBytes[random.Below(kBytes.size())];
      // Any other exception fails the test, as do columns that could not be saved and read.
      std::optional<Dataset> data;
      ErrorOf([&] { data = Load(changed); });
      if (!data) continue;
      EXPECT_EQ(ClickColumns::FromJson(data->columns->ToJson(), changed).Checksum(),
                data->columns->Checksum());
      ++read;
    }
    EXPECT_GT(read, 10);
  }
}

TEST(Bins, AreKeptForTheRareValuesOfAColumnOfZeros) {
  std::vector<float> values(100'000, 0);
  for (int i = 0; i < 1000; ++i) values[i] = static_cast<float>(1 + i);
  values.insert(values.end(), {NAN, INFINITY});
  const std::vector<float> edges = EdgesFor(values);
  EXPECT_THAT(edges.size(),
              testing::AllOf(testing::Gt(100), testing::Le(ClickColumns::kMostEdges)));
  EXPECT_EQ(edges[0], 0.5F);
  EXPECT_TRUE(std::ranges::is_sorted(edges));
}

}  // namespace
}  // namespace rowhouse
