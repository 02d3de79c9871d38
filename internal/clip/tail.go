package clip

// Tail is a writer that keeps only the last Max bytes of a stream.
type Tail struct {
	Max  int
	kept []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	// Letting it grow to twice the limit keeps the copying linear.
	if t.kept = append(t.kept, data...); len(t.kept) > 2*t.Max {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-t.Max:]...)
	}
	return len(data), nil
}

// String may start in the middle of a character.
func (t *Tail) String() string { return string(t.kept[max(len(t.kept)-t.Max, 0):]) }
