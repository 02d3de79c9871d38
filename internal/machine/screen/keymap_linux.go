package screen

import (
	"errors"
	"image"
	"slices"
	"time"
	"unicode"

	"github.com/jezek/xgb/xproto"
)

const (
	capsLock       = 0xffe5
	unicodeKeysyms = 0x01000000
	// layoutBits are set in the keyboard's state while a layout other than the first is on.
	layoutBits = 0x6000
	remapTime  = time.Minute
)

// keymap is the symbols of each key, from the first key code on.
type keymap struct {
	first xproto.Keycode
	rows  [][]xproto.Keysym
}

// spareKeys are the keys with no symbol, which a character that the layout lacks can borrow. The mutex connecting guards them.
// A busy program looks a key up long after it was pressed, so a key stays remapped after its call.
var spareKeys struct {
	spare  []xproto.Keycode
	mapped []xproto.Keysym
	last   time.Time
}

func (x *x11) loadKeys() error {
	if x.keys != nil {
		return nil
	}
	setup := xproto.Setup(x.conn)
	mapping, err := xproto.GetKeyboardMapping(x.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return err
	}
	x.keys = &keymap{setup.MinKeycode, slices.Collect(slices.Chunk(mapping.Keysyms, int(mapping.KeysymsPerKeycode)))}
	for i, row := range x.keys.rows {
		code := setup.MinKeycode + xproto.Keycode(i)
		if slices.Contains(spareKeys.spare, code) {
			clear(row)
		} else if i > 0 && slices.Max(row) == 0 { // Toolkits ignore the lowest code.
			spareKeys.spare = append(spareKeys.spare, code)
		}
	}
	return nil
}

// codes returns the keys to hold for a symbol. borrow passes over the layout's own.
func (x *x11) codes(symbol xproto.Keysym, borrow bool) ([]xproto.Keycode, error) {
	for level := 0; level < 2 && !borrow; level++ {
		i := slices.IndexFunc(x.keys.rows, func(row []xproto.Keysym) bool { return level < len(row) && row[level] == symbol })
		if i < 0 {
			continue
		}
		code := x.keys.first + xproto.Keycode(i)
		if level == 0 {
			return []xproto.Keycode{code}, nil
		}
		shifted, err := x.codes(xproto.Keysym(shift.x11), false)
		return append(shifted, code), err
	}
	code, err := x.borrow(symbol)
	return []xproto.Keycode{code}, err
}

func (x *x11) borrow(symbol xproto.Keysym) (xproto.Keycode, error) {
	if len(spareKeys.spare) == 0 {
		return 0, errors.New("the keyboard has no key for a character, and none to spare; write the text to a file instead")
	}
	fresh := !slices.Contains(spareKeys.mapped, symbol)
	if fresh {
		if len(spareKeys.mapped) == len(spareKeys.spare) {
			// Programs must be done with the keys before those change their meaning, and not all answer pings.
			x.waitForProgram()
			time.Sleep(redrawTime)
			spareKeys.mapped = nil
		}
		spareKeys.mapped = append(spareKeys.mapped, symbol)
	}
	spareKeys.last, x.borrowed = time.Now(), true
	code := spareKeys.spare[slices.Index(spareKeys.mapped, symbol)]
	if err := x.assign(code, symbol); err != nil || !fresh {
		return code, err
	}
	// A program that has not yet read the new map would take the key for what it meant before.
	x.waitForProgram()
	return 0, errRemapped
}

func (x *x11) assign(code xproto.Keycode, symbol xproto.Keysym) error {
	return xproto.ChangeKeyboardMappingChecked(x.conn, 1, code, 2, []xproto.Keysym{symbol, symbol}).Check()
}

// resetSpareKeys empties the borrowed keys again, unless they have been used since it was scheduled.
func resetSpareKeys() {
	x, err := connect()
	if err != nil {
		return
	}
	defer x.close()
	if time.Since(spareKeys.last) >= remapTime {
		for _, code := range spareKeys.spare {
			_ = x.assign(code, 0)
		}
		spareKeys.spare, spareKeys.mapped = nil, nil
	}
}

func (x *x11) write(char rune) error { return x.press(chord{key: key{char: char}}) }

func (x *x11) press(c chord) error {
	if err := x.loadKeys(); err != nil {
		return err
	}
	state, err := xproto.QueryPointer(x.conn, x.root).Reply()
	if err != nil {
		return err
	}
	if state.Mask&xproto.ModMaskLock != 0 && c.key.char != 0 {
		toggle := chord{key: key{x11: capsLock}}
		if err := x.press(toggle); err != nil {
			return err
		}
		defer func() { _ = x.press(toggle) }()
	}
	var held []xproto.Keycode
	for _, k := range append(slices.Clone(c.held), c.key) {
		symbol := xproto.Keysym(k.x11) | xproto.Keysym(k.char)
		if k.char > unicode.MaxLatin1 {
			symbol |= unicodeKeysyms
		}
		codes, err := x.codes(symbol, k.char != 0 && state.Mask&layoutBits != 0)
		if err != nil {
			return err
		}
		held = append(held, codes...)
	}
	for _, code := range held {
		err = errors.Join(err, x.fake(xproto.KeyPress, byte(code), image.Point{}))
	}
	for _, code := range slices.Backward(held) {
		err = errors.Join(err, x.fake(xproto.KeyRelease, byte(code), image.Point{}))
	}
	return err
}
