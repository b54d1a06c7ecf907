package unit

func shrink(int) {}
