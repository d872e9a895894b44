// Shows a recipe while it arrives, and stops at the junk in it. Run it from the project's root.

#include <gatelang/gatelang.hpp>
#include <iostream>

int main() try {
  const gatelang::Guard guard = gatelang::Rules::load("examples/recipe/recipe.guard").guard("recipe");
  gatelang::Stream stream = guard.stream();
  for (const char* chunk : {R"({"title": "Clean the )", R"(pins", "difficulty": "ea)", R"(sy", "summary": "As an AI)",
                            R"(, I have no opinion.", )", R"("steps": []})"}) {
    for (const gatelang::Patch& patch : stream.feed(chunk)) std::cout << patch.json() << '\n';
    if (stream.should_abort()) break;
  }
  const gatelang::Result result = stream.finish();
  std::cout << name(result.outcome()) << ": " << result.code() << '\n';
  return result.code() == "as_an_ai" && stream.value().json() == "null" ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
