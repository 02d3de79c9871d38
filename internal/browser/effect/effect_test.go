package effect

import "testing"

func TestClicks(t *testing.T) {
	button := func(name, lang string) Control { return Control{Role: "button", Tag: "button", Name: name, Lang: lang} }
	link := func(name, href string) Control { return Control{Role: "link", Tag: "a", Name: name, Href: href} }
	submit := func(name string, form Form) Control {
		return Control{Role: "button", Name: name, Submits: true, Form: &form}
	}
	for want, controls := range map[Class][]Control{
		Routine: {
			button("Show more", ""), button("Edit order 15", "en-GB"), button("Inbox", "en"), button("3", ""), button("Mehr anzeigen", "de"),
			button("显示详情", "zh"), {Role: "button", Name: "Cancel", Dialog: "Delete this file?", Alert: true},
			link("Order history", "https://a.test/orders"), link("How to pay less for your next flight", "https://a.test/how-to-pay-less-for-flights"),
			link("Über uns", "https://a.test/ueber-uns"), link("Blog", "https://a.test/post/12"), {Role: "tab", Name: "Orders"},
			{Role: "checkbox", Type: "checkbox", Name: "Send me news", Form: &Form{}}, {Role: "button", Expanded: "false"},
			{Role: "textbox", Edit: "line", Name: "Pay to"}, submit("Close", Form{Method: "dialog"}),
		},
		Unclassed: {
			button("", ""), button("×", ""), button("X", "en"), button("Tilboð", ""), button("Ondoa", "sw"), link("Write", "mailto:a@a.test"),
			{Role: "button", Name: "Go", Dialog: "Are you certain?", Alert: true}, {Role: "link", Name: "Star", Href: "https://a.test/star", Hints: "data-method post"},
		},
		Submit:  {submit("Next", Form{}), submit("Close", Form{}), submit("Go", Form{Method: "dialog"}), submit("", Form{}), submit("Lanjut", Form{}), button("OK", ""), button("Save changes", "")},
		Upload:  {{Type: "file"}},
		Send:    {button("Send", ""), button("Envoyer", "fr"), button("送信する", "ja"), {Role: "button", Hints: "icon-paper-plane"}},
		Publish: {button("Post", ""), button("Veröffentlichen", ""), {Role: "switch", Name: "Make public"}},
		Credential: {
			submit("Go", Form{Secrets: []string{"password"}}), link("Bye", "https://a.test/logout"), button("로그아웃", "ko"),
		},
		Delete: {
			button("Delete", ""), button("ＤＥＬＥＴＥ", ""), button("Del\u200bete", ""), button("Konto löschen", "en"), button("Удалить", "ru"), button("删除", ""),
			button("حذف", "ar"), button("🗑️", ""), button("Cancel subscription", ""), {Role: "button", Hints: "fa fa-trash"},
			{Role: "button", Name: "Item 4", Hints: "deleteItem"}, {Role: "button", Name: "Yes", Dialog: "Delete this file?"},
			link("Seven", "https://a.test/items/7/delete"), link("Seven", "https://a.test/?action=%64elete"), link("Cancel order", "https://a.test/o/1"),
			submit("Go", Form{Method: "delete"}), {Role: "menuitem", Name: "Row", InnerName: "Remove"},
		},
		Pay: {
			button("Place order", ""), button("Jetzt kaufen", "de"), button("支付", "zh"), submit("Weiter", Form{Secrets: []string{"card number"}}),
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
	field, chat, page := Control{Edit: "line", Name: "Delete reason"}, Control{Edit: "text"}, Control{Tag: "body"}
	for _, c := range []struct {
		control        Control
		key            string
		shift, command bool
		want           Class
	}{
		{field, "Enter", false, false, Submit},
		{Control{Edit: "line", Form: &Form{Button: "Pay now"}}, "Enter", false, false, Pay},
		{Control{Tag: "input", Type: "checkbox", Form: &Form{}}, "Enter", false, false, Submit},
		{chat, "Enter", false, false, Send},
		{chat, "Enter", true, false, Routine},
		{Control{Role: "button", Name: "Delete"}, " ", false, false, Delete},
		{field, "Backspace", false, false, Routine},
		{page, "Delete", false, false, Delete},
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
