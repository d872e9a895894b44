import os
import subprocess
import sys
from pathlib import Path

import gatelang

RULES = """extern fn in_stock(item: string): bool
guard pick v1 { output { item: string, rule stocked: in_stock(item) } }
test pick "tea" { answer `{"item": "tea"}` expect ok }
test pick "teapot" { answer `{"item": "teapot"}` expect ok }
"""
CONFTEST = """pytest_plugins = ["gatelang.pytest_plugin"]
def in_stock(item: str) -> bool:
    return item == "tea"
def pytest_gatelang_options():
    return {"functions": {"in_stock": in_stock}}
"""


def test_rule_tests_run_with_host_functions(tmp_path):
    (tmp_path / "pick.guard").write_text(RULES)
    (tmp_path / "conftest.py").write_text(CONFTEST)
    variables = {"PYTHONPATH": str(Path(gatelang.__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-B", "-m", "pytest"]
    output = subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in output and "pick.guard::pick: teapot" in output and "pick.guard:4" in output
