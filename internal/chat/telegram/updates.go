package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"bridge/internal/chat"
	"bridge/internal/timing"
)

const (
	pollSeconds = "50"
	// pollGap keeps a server that answers at once from being asked without pause.
	pollGap   = 200 * time.Millisecond
	pollRetry = 5 * time.Second
)

// Listen polls by itself, since the library's loop would confirm an update before it is stored.
func (t *transport) Listen(ctx context.Context, receive func(chat.Message) error) {
	var offset int64
	for wait := time.Duration(0); timing.Sleep(ctx, wait); {
		err := t.poll(ctx, &offset, receive)
		if wait = pollGap; err != nil {
			wait = pollRetry
		}
		if again, ok := errors.AsType[*chat.Retryable](err); ok {
			wait = max(wait, again.After)
		}
		t.mu.Lock()
		t.fault = err
		t.mu.Unlock()
	}
}

func (t *transport) poll(ctx context.Context, offset *int64, receive func(chat.Message) error) error {
	query := url.Values{"offset": {strconv.FormatInt(*offset, 10)}, "timeout": {pollSeconds}, "allowed_updates": {`["message","callback_query"]`}}
	content, err := t.get(ctx, t.apiURL+"/bot"+t.token+"/getUpdates?"+query.Encode())
	if err != nil {
		return err
	}
	var batch struct{ Result []json.RawMessage }
	if err := json.Unmarshal(content, &batch); err != nil {
		return fmt.Errorf("what answers at %s is not the Bot API; correct its address", t.apiURL)
	}
	for _, raw := range batch.Result {
		// An update that cannot be read must still be passed, or anyone could block the chat with one.
		var head struct {
			ID int64 `json:"update_id"`
		}
		_ = json.Unmarshal(raw, &head)
		var update models.Update
		if json.Unmarshal(raw, &update) == nil {
			if err := t.handle(ctx, &update, receive); err != nil {
				return fmt.Errorf(`a message was not stored: %w; run "bridge doctor"`, err)
			}
		}
		*offset = head.ID + 1
	}
	return nil
}

func (t *transport) get(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, t.explain(err)
	}
	response, err := t.client.Do(request)
	if err != nil {
		return nil, t.explain(err)
	}
	defer response.Body.Close()
	content, err := chat.ReadFile(response.Body)
	switch response.StatusCode {
	case http.StatusOK:
		return content, t.explain(err)
	case http.StatusConflict:
		return nil, errors.New("another program or a webhook takes this bot's messages; give Bridge a bot of its own")
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return nil, &chat.Retryable{Cause: fmt.Errorf("Telegram answered %s; try again later", response.Status), After: time.Duration(seconds) * time.Second}
}

func (t *transport) isOwner(id int64) bool { return strconv.FormatInt(id, 10) == t.Owner }

// handle passes only what the owner wrote or pressed in their own chat with the bot. Nobody else gets a reply.
func (t *transport) handle(ctx context.Context, update *models.Update, receive func(chat.Message) error) error {
	if press := update.CallbackQuery; press != nil && t.isOwner(press.From.ID) {
		defer t.bestEffort(ctx, func() (bool, error) {
			return t.bot.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: press.ID})
		})
		return receive(chat.Message{Key: "press:" + press.ID, Text: press.Data, Addressed: true, Pressed: true, Sent: time.Now()})
	}
	in := update.Message
	if in == nil || in.From == nil || in.Chat.Type != models.ChatTypePrivate || in.Chat.ID != in.From.ID {
		return nil
	}
	claimed := t.Owner == "" && t.Claim(in.Text, strconv.FormatInt(in.From.ID, 10))
	if !claimed && !t.isOwner(in.From.ID) {
		return nil
	}
	message := chat.Message{
		Key: fmt.Sprintf("%d:%d:%d", t.bot.ID(), in.Chat.ID, in.ID), ID: strconv.Itoa(in.ID), Text: strings.TrimSpace(in.Text + in.Caption),
		// The code is only noted, so that it is no prompt when it is delivered again.
		Addressed: !claimed, File: attachment(in), Sent: time.Unix(int64(in.Date), 0),
	}
	if in.ReplyToMessage != nil {
		message.Quoted = strconv.Itoa(in.ReplyToMessage.ID)
	}
	return receive(message)
}

func attachment(in *models.Message) *chat.File {
	switch {
	case in.Document != nil:
		return &chat.File{Name: in.Document.FileName, Mime: in.Document.MimeType, Ref: in.Document.FileID, Size: in.Document.FileSize}
	case in.Video != nil:
		return &chat.File{Name: in.Video.FileName, Mime: in.Video.MimeType, Ref: in.Video.FileID, Size: in.Video.FileSize}
	case in.Audio != nil:
		return &chat.File{Name: in.Audio.FileName, Mime: in.Audio.MimeType, Ref: in.Audio.FileID, Size: in.Audio.FileSize}
	case in.Voice != nil:
		return &chat.File{Mime: in.Voice.MimeType, Ref: in.Voice.FileID, Size: in.Voice.FileSize}
	case len(in.Photo) > 0:
		largest := in.Photo[len(in.Photo)-1]
		return &chat.File{Mime: "image/jpeg", Ref: largest.FileID, Size: int64(largest.FileSize)}
	}
	return nil
}
