"""Run the benchmarks and print a Markdown table: python -m benchmarks [NAME...]"""

import argparse
import importlib
import platform
import sys
import warnings

from benchmarks.harness import MISSED, Ratio, verdict
from seqsvm.core.threads import thread_count

USUAL = ("kernels", "solver", "tree", "alignment", "table", "prediction", "text", "memory")
ON_REQUEST = (
    "suite",
    "best",
    "gkm",
    "identity",
    "search",
    "sites",
    "abstaining",
    "review",
    "scaling",
    "classes",
    "million",
    "banking",
    "defaults",
)


def row(found: Ratio) -> str:
    target = f"{found.target:g}×, {verdict(found.ratio >= found.target)}" if found.target else "none"
    times = f"{found.our_seconds:.3g}", f"{found.peer_seconds:.3g}"
    cells = [found.work, found.peer, *times, f"{found.ratio:.1f}×", target, found.remark]
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Exits with 1 if a target is missed."
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(USUAL)}; on request, {', '.join(ON_REQUEST)}"
    )
    names = parser.parse_args().names or USUAL
    if unknown := set(names) - {*USUAL, *ON_REQUEST}:
        parser.error(f"no benchmark is named {min(unknown)}")
    modules = [importlib.import_module(f"benchmarks.{name}") for name in names]
    warnings.simplefilter("ignore", UserWarning)
    lines: list[str] = []

    def show(line: str) -> None:
        lines.append(line)
        print(line, flush=True)

    show(f"{thread_count()} threads, {platform.machine()}, Python {platform.python_version()}\n")
    if timed := [module for module in modules if hasattr(module, "measure")]:
        show("| Work | Peer | Ours, s | Peer, s | Ratio | Target | Remark |\n" + "|---" * 7 + "|")
        for module in timed:
            for found in module.measure():
                show(row(found))
        show("")
    for module in modules:
        for sentence in getattr(module, "describe", list)():
            show(sentence)
    return any(MISSED in line for line in lines)


if __name__ == "__main__":
    sys.exit(main())
