"""Counts the cases of one `bazel test`, from its --build_event_json_file, and of pytest's report.

The events name the reports of that run alone, whereas bazel-testlogs also keeps older ones.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def verdict(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    skipped = case.find("skipped") is not None or case.get("status") == "notrun"
    return "skipped" if skipped else "passed"


def count_program(result: dict[str, Any]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for output in result.get("testActionOutput", []):
        if output["name"] == "test.xml":
            report = ElementTree.parse(unquote(urlparse(output["uri"]).path))
            counts.update(verdict(case) for case in report.iter("testcase"))
    # A program can still crash or hang after all its cases have passed.
    if result.get("status") != "PASSED":
        counts["failed"] = max(counts["failed"], 1)
    return counts


def main() -> None:
    counts: Counter[str] = Counter()
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        event = json.loads(line)
        if "testResult" in event:
            counts += count_program(event["testResult"])
        elif "targetCompleted" in event["id"] and not event.get("completed", {}).get("success"):
            counts["failed"] += 1
    if Path(sys.argv[2]).exists():
        counts.update(map(verdict, ElementTree.parse(sys.argv[2]).iter("testcase")))
    else:
        counts["failed"] += 1
    print(f"{counts['passed']} tests passed, {counts['failed']} failed")


if __name__ == "__main__":
    main()
