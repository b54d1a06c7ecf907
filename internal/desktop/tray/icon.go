package tray

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
)

// A Health is the state of everything together. Each has an icon with a shape of its own.
type Health int

// Of two healths, the later is the one to show.
const (
	idle Health = iota
	running
	busy
	failed
	away
)

// A figure tells whether it covers a point, in a square from -16 to 16 with y downwards.
type figure func(x, y float64) bool

var icons = map[Health]struct {
	colour color.RGBA
	covers figure
}{
	idle:    {color.RGBA{0x8a, 0x90, 0x99, 0xff}, fence},
	running: {color.RGBA{0x2a, 0x9d, 0x6c, 0xff}, func(x, y float64) bool { return roundedSquare(x, y) && !fence(x*1.25, y*1.25) }},
	busy:    {color.RGBA{0xd9, 0x93, 0x0d, 0xff}, hourglass},
	failed:  {color.RGBA{0xe0, 0x3e, 0x3e, 0xff}, warningSign},
	away:    {color.RGBA{0x8a, 0x90, 0x99, 0xff}, struckRing},
}

// PNG draws the icon. No pixel is half transparent, since systray garbles
// those; the panel smooths the edges as it scales down.
func (h Health) PNG() []byte {
	const size = 64
	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	position := func(pixel int) float64 { return (float64(pixel)+0.5)*32/size - 16 }
	for y := range size {
		for x := range size {
			if icons[h].covers(position(x), position(y)) {
				picture.SetRGBA(x, y, icons[h].colour)
			}
		}
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, picture)
	return encoded.Bytes()
}

// fence is the dashboard's mark.
func fence(x, y float64) bool {
	x = math.Abs(x)
	posts := math.Abs(x-9) < 1.8 && math.Abs(y) < 12 || x < 1.8 && y > -8 && y < 12
	rails := x < 14 && (math.Abs(y+2) < 1.8 || math.Abs(y-6) < 1.8)
	return posts || rails
}

func roundedSquare(x, y float64) bool {
	return math.Hypot(max(math.Abs(x)-9, 0), max(math.Abs(y)-9, 0)) < 6
}

func hourglass(x, y float64) bool {
	return math.Abs(y) < 14 && math.Abs(x) < min(1.5+math.Abs(y), 11)
}

func warningSign(x, y float64) bool {
	mark := math.Abs(x) < 1.8 && (y > -5 && y < 5 || y > 7.5 && y < 11)
	return y < 14 && math.Abs(x) < (y+15)*0.54 && !mark
}

func struckRing(x, y float64) bool {
	radius := math.Hypot(x, y)
	return radius < 14 && (radius > 10.5 || math.Abs(x+y) < 2.5)
}
