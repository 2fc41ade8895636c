package cart

func Total() int {
	return "free"
}

func Total() {}
