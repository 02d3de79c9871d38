package jobs

// WholeID completes the short id that the record and the windows show. It returns any other text as it is.
// Only the owner's commands use it: to a caller, the whole id is what proves that a job is its own.
func (t Table) WholeID(id string) string {
	if found, _ := t.query("substr(id, 1, ?) = ?", shortID, id); len(found) == 1 {
		return found[0].ID
	}
	return id
}
