package protocol

// Read walks a document, and returns how it differs from the revision that the service holds.
var Read = pageOp[ReadArgs, Reading]("read", noEffect)

// AwaitChange waits for the page's count of changes to differ from the given one, and returns it.
var AwaitChange = pageOp[AwaitChangeArgs, int]("change.await", noEffect)

// ReadArgs names the revision that the service holds, and what to read.
type ReadArgs struct {
	Document int `json:"document"`
	Revision int `json:"revision"`
	// Whole walks everything, whether or not a change was noticed.
	Whole bool `json:"whole"`
	URLs  bool `json:"urls"`
	// Locate asks for Header.Start.
	Locate bool `json:"locate"`
}

// Reading is the reply to Read.
type Reading struct {
	Header
	Entries
	Frames []ChildFrame
}

// Header describes a document as a whole.
type Header struct {
	Document, Revision int
	Title, URL         string
	Loading            bool
	Viewport           struct{ Width, Height, Top, Page int }
	// Start is the index of the first entry in view, and Modal the page's number for a modal dialog.
	Start, Modal int
	Cuts         []string
}

// Entries lists a document's entries. Shapes has a line for each new one, and "=from,count" for each run
// of earlier ones. Texts has a line for each shape that ends in "+". Unseen is text that no person sees.
type Entries struct{ Shapes, Texts, Unseen string }

// ChildFrame is a frame inside a document: its id if it is granted, or else its origin.
type ChildFrame struct {
	Ref    int
	ID     *int
	Origin string `json:",omitempty"`
	// Late says that some frame did not start in time, so this one may be granted after all.
	Late bool
}

// AwaitChangeArgs is an earlier count of changes, and the longest wait.
type AwaitChangeArgs struct {
	Count int   `json:"count"`
	MS    int64 `json:"ms"`
}
