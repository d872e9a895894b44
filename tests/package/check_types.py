"""check_types.py PREFIX: compiles the generated C++ types of each example, and decodes real results with them."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PROJECT = """
cmake_minimum_required(VERSION 4.4)
project(types LANGUAGES CXX)
find_package(gatelang REQUIRED)
link_libraries(gatelang::gatelang)
add_compile_options(-Wall -Wextra -Wshadow -Werror)
add_executable(decode decode.cpp)
add_library(misspelt OBJECT EXCLUDE_FROM_ALL misspelt.cpp)
"""
# The arguments are a name, a rule file, given data and an answer. It prints each partial value and then the result's
# value, each followed by its round trip.
PROGRAM = """
#include <iostream>
%s
void print_values(const auto& guard, char** arguments) {
  const auto given = gatelang::Given::parse(arguments[3]);
  const std::string answer = arguments[4];
  auto stream = guard.stream(given);
  for (std::size_t offset = 0; offset < answer.size(); offset += 32) {
    stream.feed(answer.substr(offset, 32));
    if (const auto value = stream.partial_value())
      std::cout << stream.value().json() << '\\n' << gatelang::encode_json(*value) << '\\n';
  }
  const auto result = guard.check(answer, given);
  for (const auto& value : {result.ok_value(), result.escalated_value(), result.fallback_value()}) {
    if (value) std::cout << result.value().json() << '\\n' << gatelang::encode_json(*value) << '\\n';
  }
}
int main(int, char** arguments) {
  const std::string name = arguments[1];
  const auto rules = gatelang::Rules::load(arguments[2]);
%s
}
"""
# Keywords, colliding and invalid identifiers, and a comment that would end a C++ comment.
NAMES = r"""
## Ends a comment */ and a line \
guard names v1 {
  output { class: int, "unit price": number, unit_price: number, "2fa"?: bool, kind: "new" | "delete" | "a\"b" }
}
"""
NAMES_ANSWER = r'{"class": 1, "unit price": 2.5, "unit_price": 3, "2fa": true, "kind": "a\"b"}'


def run_command(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def check_types(prefix, directory):
    (directory / "names.guard").write_text(NAMES)
    cases = {directory / "names.guard": ("{}", [NAMES_ANSWER])}
    for log in EXAMPLES.glob("*/answers.jsonl"):
        given = log.with_name("given.json")
        answers = [json.loads(line)["content"] for line in log.read_bytes().splitlines()]
        cases[log.with_name(f"{log.parent.name}.guard")] = (given.read_text() if given.exists() else "{}", answers)
    includes = branches = ""
    for rules in cases:
        header = run_command(prefix / "bin" / "gatelang", "types", rules, "--for", "cpp")
        (directory / f"{rules.stem}.hpp").write_text(header)
        accessor = re.search(r"(\w+)\(const (?:::)?gatelang::Rules&", header)[1]
        includes += f'#include "{rules.stem}.hpp"\n'
        branches += f'  if (name == "{rules.stem}") print_values({rules.stem}_types::{accessor}(rules), arguments);\n'
    (directory / "decode.cpp").write_text(PROGRAM % (includes, branches))
    (directory / "misspelt.cpp").write_text('#include "order.hpp"\nauto value = order_types::Order{}.quantty;\n')
    (directory / "CMakeLists.txt").write_text(PROJECT)
    build = directory / "build"
    run_command("cmake", "-S", directory, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    subprocess.run(["cmake", "--build", build], check=True)

    for rules, (given, answers) in cases.items():
        outputs = [run_command(build / "decode", rules.stem, rules, given, answer) for answer in answers]
        assert any(outputs), rules
        for output in filter(None, outputs):
            values = [json.loads(line) for line in output.rstrip("\n").split("\n")]
            assert values[1::2] == values[::2], (rules, values)
    misspelt = subprocess.run(["cmake", "--build", build, "--target", "misspelt"], capture_output=True, text=True)
    assert misspelt.returncode != 0 and re.search("no member named .quantty", misspelt.stdout), misspelt.stdout


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check_types(Path(sys.argv[1]), Path(scratch))
