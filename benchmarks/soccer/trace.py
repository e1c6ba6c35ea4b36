"""Does a seed play alike in a new process?"""

import sys

from tests.bundled.soccer_trace import in_a_new_process, trace_hash


def main() -> None:
    hashes = {
        "this process": trace_hash(),
        "a new process": in_a_new_process(),
        "compiled for a generic CPU": in_a_new_process(NUMBA_CPU_NAME="generic"),
    }
    for where, value in hashes.items():
        print(value, where)
    if len(set(hashes.values())) > 1:
        sys.exit("The traces differ.")
