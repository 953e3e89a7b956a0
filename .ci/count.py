"""Prints how many single tests passed, failed and were skipped in one of meson's JUnit logs."""

import sys
from xml.etree import ElementTree


def main(path: str) -> None:
    cases = list(ElementTree.parse(path).iter("testcase"))
    failed = sum(case.find("failure") is not None or case.find("error") is not None for case in cases)
    skipped = sum(case.find("skipped") is not None for case in cases)
    print(len(cases) - failed - skipped, failed, skipped)


main(sys.argv[1])
