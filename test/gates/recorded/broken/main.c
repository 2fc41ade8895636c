#include "shape.h"

int main(void) {
  int unused;
  return area(1, 2) + missing;
}
