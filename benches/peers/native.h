// What the peers that are written in C++ share.
#pragma once

#include <iostream>
#include <numeric>
#include <stdexcept>
#include <vector>

inline void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

// A count, and then so many numbers.
inline std::vector<float> readNumbers() {
  size_t count = 0;
  std::cin >> count;
  std::vector<float> numbers(count);
  for (float& number : numbers) std::cin >> number;
  return numbers;
}

// Triangles that share no corners.
struct Mesh {
  std::vector<float> corners = readNumbers();
  std::vector<int> indices = std::vector<int>(corners.size() / 3);

  Mesh() { std::iota(indices.begin(), indices.end(), 0); }
  int cornerCount() const { return static_cast<int>(indices.size()); }
  int triangleCount() const { return cornerCount() / 3; }
};

// Each peer defines it.
void serve();

int main() try {
  serve();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
