// Command render draws the icons of the app and the extension. "go generate ./assets" runs it.
package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"log"
	"os"

	"github.com/srwiley/oksvg"
	"github.com/srwiley/rasterx"
)

func main() {
	write("icon.png", encode(render("idle.svg", 256)))
	write("icon.ico", windowsIcon(16, 32, 48, 256))
	for _, state := range []string{"idle", "active", "waiting", "paused"} {
		write(state+".png", encode(hardenEdges(render(state+".svg", 128))))
	}
	for _, size := range []int{16, 32, 48, 128} {
		write(fmt.Sprintf("../extension/static/icon-%d.png", size), encode(render("idle.svg", size)))
	}
}

func render(path string, size int) *image.NRGBA {
	icon, err := oksvg.ReadIcon(path, oksvg.StrictErrorMode)
	if err != nil {
		log.Fatal(err)
	}
	// The rasteriser scales paths but not the width of their strokes.
	for i := range icon.SVGPaths {
		icon.SVGPaths[i].LineWidth *= float64(size) / icon.ViewBox.W
	}
	icon.SetTarget(0, 0, float64(size), float64(size))
	drawn := image.NewRGBA(image.Rect(0, 0, size, size))
	icon.Draw(rasterx.NewDasher(size, size, rasterx.NewScannerGV(size, size, drawn, drawn.Rect)), 1)
	picture := image.NewNRGBA(drawn.Rect)
	draw.Draw(picture, picture.Rect, drawn, image.Point{}, draw.Src)
	return picture
}

// hardenEdges leaves no pixel half transparent: the Linux tray library garbles the colour of those.
// The panel smooths the edge again when it scales the icon down.
func hardenEdges(picture *image.NRGBA) *image.NRGBA {
	for alpha := 3; alpha < len(picture.Pix); alpha += 4 {
		picture.Pix[alpha] = picture.Pix[alpha] / 128 * 255
	}
	return picture
}

// windowsIcon is an ICO file: a table, and then a PNG of each size.
func windowsIcon(sizes ...int) []byte {
	const headerBytes, rowBytes = 6, 16
	table, pictures := []byte{0, 0, 1, 0, byte(len(sizes)), 0}, []byte{}
	for _, size := range sizes {
		picture := encode(render("idle.svg", size))
		table = append(table, byte(size), byte(size), 0, 0, 1, 0, 32, 0)
		table = binary.LittleEndian.AppendUint32(table, uint32(len(picture)))
		table = binary.LittleEndian.AppendUint32(table, uint32(headerBytes+rowBytes*len(sizes)+len(pictures)))
		pictures = append(pictures, picture...)
	}
	return append(table, pictures...)
}

func encode(picture image.Image) []byte {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		log.Fatal(err)
	}
	return encoded.Bytes()
}

func write(path string, content []byte) {
	if err := os.WriteFile(path, content, 0o600); err != nil {
		log.Fatal(err)
	}
}
