#include "models/text/unicode.h"

#include <glog/logging.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace rowhouse {
namespace {

// utf8proc sorts marks in quadratic time, so it is given short pieces. A piece of this many bytes
// ends before the next character that is not a mark, and one of twice as many ends anyway.
constexpr size_t kPieceBytes = 256;
// U+FDFA, of 3 bytes, becomes 18 code points.
constexpr size_t kMostCodesForEachByte = 6;

bool IsAsciiByte(char c) { return static_cast<uint8_t>(c) < 0x80; }

char LowerAscii(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 'a' - 'A') : c; }

const utf8proc_uint8_t* Bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

bool IsSpace(int32_t code) {
  if (code < 0x80) return (code >= '\t' && code <= '\r') || (code >= 0x1C && code <= ' ');
  const utf8proc_category_t category = utf8proc_category(code);
  return code == 0x85 || category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP;
}

Character LastCharacter(std::string_view text) {
  size_t size = 1;
  while (size < std::min<size_t>(4, text.size()) && (text[text.size() - size] & 0xC0) == 0x80) {
    ++size;
  }
  const Character last = FirstCharacter(text.substr(text.size() - size));
  return last.size == size ? last : Character();
}

// The bytes of the first character and of the valid non-ASCII ones that follow it.
size_t PieceSize(std::string_view text) {
  size_t size = 0;
  while (size < text.size() && (size == 0 || !IsAsciiByte(text[size]))) {
    const Character next = FirstCharacter(text.substr(size));
    if (next.code == Character::kInvalid || size + next.size > 2 * kPieceBytes) break;
    if (size >= kPieceBytes && ClassOf(next.code) != CharacterClass::kMark) break;
    size += next.size;
  }
  return size;
}

// Appends the piece in composed form, mapped with these further options of utf8proc.
void AppendPiece(std::string_view piece, int options, std::string& out) {
  const auto flags = static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  // Encoding is done in place, and ends with a NUL.
  std::array<utf8proc_int32_t, 2 * kPieceBytes * kMostCodesForEachByte + 1> codes;
  const utf8proc_ssize_t count =
      utf8proc_decompose(Bytes(piece), std::ssize(piece), codes.data(), codes.size(), flags);
  CHECK(count >= 0 && count < std::ssize(codes)) << count;
  const utf8proc_ssize_t size = utf8proc_reencode(codes.data(), count, flags);
  out.append(reinterpret_cast<const char*>(codes.data()), size);
}

// Spares utf8proc the runs of ASCII, and leaves their case as it is.
void Normalize(std::string_view text, int options, std::string& out) {
  if (IsAscii(text)) {
    out = text;
    return;
  }
  out.clear();
  while (!text.empty()) {
    size_t size = std::ranges::find_if_not(text, IsAsciiByte) - text.begin();
    // The last letter of a run may combine with what follows.
    if (size > 0 && size < text.size()) --size;
    if (size > 0) {
      out += text.substr(0, size);
    } else if (size = PieceSize(text); size > 0) {
      AppendPiece(text.substr(0, size), options, out);
    } else {
      size = 1;
      out += ' ';
    }
    text.remove_prefix(size);
  }
}

}  // namespace

Character FirstCharacter(std::string_view text) {
  if (IsAsciiByte(text[0])) return {.code = text[0]};
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(Bytes(text), std::ssize(text), &code);
  return size > 0 ? Character{.code = code, .size = static_cast<uint32_t>(size)} : Character();
}

std::vector<int32_t> CodesOf(std::string_view text) {
  std::vector<int32_t> codes;
  for (; !text.empty(); text.remove_prefix(FirstCharacter(text).size))
    codes.push_back(FirstCharacter(text).code);
  return codes;
}

bool IsAscii(std::string_view text) {
  // With no early exit, the compiler takes a vector at a time.
  uint8_t bits = 0;
  for (const char c : text) bits |= static_cast<uint8_t>(c);
  return bits < 0x80;
}

std::string_view Strip(std::string_view text) {
  while (!text.empty()) {
    const Character first = FirstCharacter(text);
    if (!IsSpace(first.code)) break;
    text.remove_prefix(first.size);
  }
  while (!text.empty()) {
    const Character last = LastCharacter(text);
    if (!IsSpace(last.code)) break;
    text.remove_suffix(last.size);
  }
  return text;
}

void Compose(std::string_view text, std::string& composed) { Normalize(text, 0, composed); }

void Fold(std::string_view text, std::string& folded) {
  Normalize(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE, folded);
  for (char& c : folded) c = LowerAscii(c);
}

CharacterClass ClassOf(int32_t code) {
  switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_NL:
    case UTF8PROC_CATEGORY_NO:
      return CharacterClass::kWord;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
      return CharacterClass::kMark;
    case UTF8PROC_CATEGORY_SO:
      // U+FFFD stands for bytes that were lost.
      return code == 0xFFFD ? CharacterClass::kOther : CharacterClass::kSymbol;
    case UTF8PROC_CATEGORY_PC:
    case UTF8PROC_CATEGORY_PD:
    case UTF8PROC_CATEGORY_PS:
    case UTF8PROC_CATEGORY_PE:
    case UTF8PROC_CATEGORY_PI:
    case UTF8PROC_CATEGORY_PF:
    case UTF8PROC_CATEGORY_PO:
    case UTF8PROC_CATEGORY_SM:
    case UTF8PROC_CATEGORY_SC:
    case UTF8PROC_CATEGORY_SK:
      return code == '_' ? CharacterClass::kWord : CharacterClass::kPunctuation;
    default:
      return CharacterClass::kOther;
  }
}

}  // namespace rowhouse
