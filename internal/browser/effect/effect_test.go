package effect

import "testing"

func TestClicks(t *testing.T) {
	button := func(name string) Control { return Control{Role: "button", Tag: "button", Name: name} }
	link := func(name, path string) Control {
		return Control{Role: "link", Tag: "a", Name: name, Href: "https://a.test" + path}
	}
	submit := func(name string, form Form) Control {
		form.Button = name
		return Control{Role: "button", Name: name, Submits: true, Form: &form}
	}
	for want, controls := range map[Class][]Control{
		Routine: {
			button("Show more"), button("3"), {Role: "button", Name: "Cancel", Dialog: "Delete this file?", Alert: true},
			link("Order history", "/orders"), link("How to pay less for your next flight", "/how-to-pay-less-for-your-next-flight"),
			link("Sent", "/sent"), link("Credit Notes", "/credit-notes"), link("Trash (3)", "/?status=trash"), link("已发送", "/a"), link("Отправленные", "/a"),
			link("Über uns", "/ueber-uns"), link("Blog", "/post/12"), {Role: "tab", Name: "Orders"},
			{Role: "checkbox", Type: "checkbox", Name: "Send me news", Form: &Form{}}, {Role: "button", Expanded: "false"},
			{Role: "textbox", Edit: "line", Name: "Pay to"}, submit("Close", Form{Method: "dialog"}),
		},
		Search: {
			submit("Search", Form{Method: "get"}), submit("Search Posts", Form{Method: "get"}), submit("🔍", Form{Method: "get"}),
			submit("Go", Form{Method: "get", Hints: "search"}), submit("Suchen", Form{Method: "get"}),
		},
		Unclassed: {
			button(""), button("×"), button("🔍"), button("Sent"), button("Tilboð"), button("OK"), button("Save changes"), button("Order details"),
			{Role: "button", Name: "Post", Hints: "sidebar__panel-tab"},
			button("Clear filters"), button("Edit “Delete me”"), {Role: "button", Name: "×", Hints: "delete"}, {Role: "button", Name: "Item 4", Hints: "deleteItem"},
			{Role: "row", Name: "Laptop key Revoke"}, {Role: "treeitem", Name: "Delete me.txt"}, {Role: "menuitem", Name: "Run", Popup: "true"},
			{Role: "button", Name: "Options", Dialog: "Delete this file?"}, {Role: "button", Name: "Go", Dialog: "Are you certain?", Alert: true},
			{Role: "link", Name: "Star", Href: "https://a.test/star", Hints: "data-method post"},
			link("Activate", "/?action=activate"), link("Seven", "/?id=7&_nonce=1a"), link("Basket", "/checkout"),
		},
		Launch: {{Role: "link", Name: "Write", Href: "mailto:a@a.test"}},
		Submit: {
			submit("Next", Form{}), submit("Close", Form{}), submit("Go", Form{Method: "dialog"}), submit("", Form{}), submit("Lanjut", Form{}), button("Submit"),
			submit("Search", Form{Method: "post"}), submit("Save search", Form{Method: "get"}), submit("Apply", Form{Method: "get", Hints: "search"}),
		},
		Upload:  {{Type: "file"}},
		Send:    {button("Send now"), button("Envoyer"), button("送信する"), {Role: "button", Hints: "icon-paper-plane"}},
		Publish: {button("Post"), button("Save & publish"), button("Veröffentlichen"), {Role: "switch", Name: "Make public"}},
		Credential: {
			submit("Go", Form{Secrets: []string{"password"}}), link("Bye", "/logout"), button("로그아웃"), button("Add New Application Password"),
		},
		Run: {button("Run"), button("Restart the kernel and run all cells"), button("Ausführen")},
		Delete: {
			button("Delete"), button("ＤＥＬＥＴＥ"), button("Del\u200bete"), button("Konto löschen"), button("Удалить"), button("删除"), button("Trash"),
			button("حذف"), button("🗑️"), button("Cancel subscription"), button("Yes, permanently delete"), {Role: "button", Hints: "fa fa-trash"},
			{Role: "button", Name: "Yes", Dialog: "Delete this file?"}, link("Move “Beans” to the Trash", "/?action=trash"),
			link("Seven", "/items/7/delete"), link("Seven", "/?action=%64elete"), link("Cancel order", "/o/1"),
			submit("Search", Form{Method: "delete"}), {Role: "row", Name: "Row", InnerName: "Remove"}, {Role: "link", Name: "Bye", Hints: "data-method delete"},
		},
		Pay: {
			button("Place order"), button("Order now"), button("Jetzt kaufen"), button("支付"), submit("Weiter", Form{Secrets: []string{"card number"}}),
			submit("Next", Form{Action: "https://a.test/checkout"}),
		},
	} {
		for _, control := range controls {
			if got := OfClick(control); got != want {
				t.Errorf("%+v is class %d; want %d", control, got, want)
			}
		}
	}
}

func TestKeys(t *testing.T) {
	field, page := Control{Edit: "line", Name: "Delete reason", Form: &Form{}}, Control{Tag: "body"}
	chat, document := Control{Edit: "text", Name: "Message"}, Control{Edit: "text", Name: "Block: Heading", Within: "app-shell"}
	terminal, cell := Control{Edit: "text", Name: "Terminal input"}, Control{Edit: "text", Within: "editor nb-CodeCell"}
	comment := Control{Edit: "text", Name: "Comment", Form: &Form{Button: "Add"}}
	for _, c := range []struct {
		control        Control
		key            string
		shift, command bool
		want           Class
	}{
		{field, "Enter", false, false, Submit},
		{Control{Edit: "line", Form: &Form{Button: "Pay now"}}, "Enter", false, false, Pay},
		{Control{Tag: "input", Type: "checkbox", Form: &Form{}}, "Enter", false, false, Submit},
		{Control{Edit: "line", Type: "search", Form: &Form{Method: "get"}}, "Enter", false, false, Search},
		{Control{Edit: "line", Type: "search", Form: &Form{Method: "get", Button: "Delete"}}, "Enter", false, false, Delete},
		{Control{Edit: "line", Name: "Search messages"}, "Enter", false, false, Search},
		{Control{Edit: "line", Name: "File name"}, "Enter", false, false, Unclassed},
		{chat, "Enter", false, false, Send},
		{chat, "Enter", true, false, Unclassed},
		{document, "Enter", false, false, Unclassed},
		{document, "Enter", true, false, Unclassed},
		{comment, "Enter", false, false, Unclassed},
		{comment, "Enter", false, true, Submit},
		{Control{Edit: "text", Name: "Notes", Form: &Form{Button: "Save"}}, "Enter", false, true, Unclassed},
		{terminal, "Enter", false, false, Run},
		{terminal, "Enter", true, false, Run},
		{cell, "Enter", true, false, Run},
		{cell, "Enter", false, true, Run},
		{cell, "Enter", false, false, Unclassed},
		{Control{Role: "button", Name: "Delete"}, " ", false, false, Delete},
		{field, "Backspace", false, false, Routine},
		{page, "Delete", false, false, Delete},
		{Control{Role: "link"}, "Delete", false, false, Unclassed},
		{page, "#", false, false, Unclassed},
		{page, "Escape", false, false, Routine},
		{field, "a", false, true, Routine},
		{field, "s", false, true, Unclassed},
	} {
		if got := OfKey(c.control, c.key, c.shift, c.command); got != c.want {
			t.Errorf("%+v is class %d", c, got)
		}
	}
}
