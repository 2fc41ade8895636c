package cart

func Total(price int) int {
	if price < 0 {
		return 0
	}
	return price * 2
}

func Unused() int {
	return 1
}
