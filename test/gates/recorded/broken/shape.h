int area(int width);
