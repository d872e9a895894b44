"""The build enforces the order of the layers. This test checks the subdirectories within each."""

import re
import unittest
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def read_include_graph(layer):
    """Maps each subdirectory of `layer` to the sibling subdirectories whose headers it includes."""
    graph = defaultdict(set)
    for source in layer.rglob("*.[ch]pp"):
        directory = source.relative_to(layer).parts[0]
        for header in re.findall(r'^#include "(.+)"', source.read_text(encoding="utf-8"), re.M):
            if (layer / header).exists():
                graph[directory] |= {Path(header).parts[0]} - {directory}
    return graph


class Layers(unittest.TestCase):
    def test_subdirectories_have_no_include_cycle(self):
        for name in ("runtime", "lang", "tooling"):
            with self.subTest(name):
                graph = read_include_graph(ROOT / name)
                self.assertTrue(any(graph.values()))
                # Raises CycleError, which lists the directories in the cycle.
                TopologicalSorter(graph).prepare()
