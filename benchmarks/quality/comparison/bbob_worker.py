"""A worker objective for one bbob function, as the `cma` package defines it.

usage: bbob_worker FUNCTION INSTANCE
"""

import json
import sys
from typing import Any

from cma import bbobbenchmarks


def create_function(function_id: int, instance: int) -> tuple[Any, float]:
    """Returns the function and its minimum."""
    function, minimum = bbobbenchmarks.instantiate(function_id, iinstance=instance)
    return function, float(minimum)


def main() -> None:
    function, _ = create_function(int(sys.argv[1]), int(sys.argv[2]))
    for line in sys.stdin:
        point = json.loads(line)
        print(float(function([point[f"x{i}"] for i in range(len(point))])), flush=True)


if __name__ == "__main__":
    main()
