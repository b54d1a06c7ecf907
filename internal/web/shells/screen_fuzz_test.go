package shells

import "testing"

func FuzzAnyOutputLeavesAScreenThatCanBeDrawn(f *testing.F) {
	f.Add("a\r\n\x1b[?1049h\x1b[2;99r\x1b[99S\x1b[?69h\x1b[3;99s\x1b[9@世", uint8(3), uint8(4))
	f.Add("\x1b[6n\x1b]11;?\a\x1b[38;2;1;2;3mé\x1b[3b\x1b[?2048h", uint8(0), uint8(0))
	f.Add("x\x1b[2000000000b\x1b[2000000000I\x1b[2000000000Z\x1b[2000000000S\x1b[2000000000T\x1b[2000000000L\x1b[2000000000M\x1b[2000000000@\x1b[2000000000P\x1b[2000000000X", uint8(1), uint8(1))
	f.Fuzz(func(t *testing.T, output string, rows, columns uint8) {
		s, resized := newScreen(Size{5, 10}, 100), Size{int(rows%20) + 1, int(columns%20) + 1}
		defer s.close()
		s.write([]byte(output))
		s.resize(resized)
		s.write([]byte(output))
		if len(s.picture()) == 0 || s.size() != resized {
			t.Fatalf("the screen is %v, and shows %q", s.size(), s.picture())
		}
	})
}
