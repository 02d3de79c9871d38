// Package telegram carries the owner's private chat with a bot, over the official Bot API.
package telegram

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
	"golang.org/x/time/rate"

	"bridge/internal/chat"
)

const (
	requestTimeout = time.Minute
	// Telegram takes a message a second in one chat, and short bursts.
	burst = 5
)

var errUnlinked = errors.New("no owner is linked; set up again, and send the bot the code that you get")

// Options are the channel's settings.
type Options struct {
	APIURL, Token string
	// Owner is the linked user's id, which is also that of their chat with the bot. It is empty until there is one.
	Owner string
}

// Transport implements chat.Transport.
type Transport struct {
	options Options
	claim   func(text, owner string) bool
	bot     *bot.Bot
	client  *http.Client
	pace    *rate.Limiter
	retrier chat.Retrier

	mu sync.Mutex
	// fault is why the last poll failed.
	fault error
}

// New connects nothing. While there is no owner, claim is offered each private message, which may hold the code.
func New(options Options, claim func(text, owner string) bool) (*Transport, error) {
	options.APIURL = strings.TrimRight(options.APIURL, "/")
	t := &Transport{options: options, claim: claim, client: chat.Client(requestTimeout), pace: rate.NewLimiter(1, burst)}
	var err error
	t.bot, err = bot.New(options.Token, bot.WithSkipGetMe(), bot.WithServerURL(options.APIURL), bot.WithHTTPClient(requestTimeout, t.client))
	if err != nil || t.bot.ID() == 0 || strings.ContainsAny(options.Token, " /?#%") {
		return nil, errors.New("a bot token looks like 123456:ABC-DEF; get one from @BotFather, and set up again")
	}
	return t, nil
}

// Linked reports whether there is an owner.
func (t *Transport) Linked() bool { return t.options.Owner != "" }

// Trigger implements chat.Transport. All that is written to the bot is meant for it.
func (*Transport) Trigger() string { return "" }

// Render implements chat.Transport. Messages go with no parse mode, so text stays text.
func (*Transport) Render(harness, text string) string {
	return "👾 Agent · " + harness + "\n\n" + text
}

// explain words an error of the Bot API without the token, which is part of every address.
func (t *Transport) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, bot.ErrorUnauthorized), errors.Is(err, bot.ErrorNotFound):
		return errors.New("Telegram does not know this token; get the bot's token from @BotFather, and set up again")
	case chat.NeverSent(err):
		return &chat.Again{Cause: fmt.Errorf("nothing answers at %s; check the network", t.options.APIURL)}
	}
	plain := fmt.Errorf("Telegram: %.300s", strings.ReplaceAll(err.Error(), t.options.Token, "***"))
	if limited, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
		return &chat.Again{Cause: plain, After: time.Duration(limited.RetryAfter) * time.Second}
	}
	return plain
}

// write makes a request that shows in the owner's chat, within the rate limits.
func (t *Transport) write(ctx context.Context, fleeting bool, attempt func() error) error {
	if !t.Linked() {
		return errUnlinked
	}
	return t.retrier.Do(ctx, fleeting, func() error {
		if err := t.pace.Wait(ctx); err != nil {
			return err
		}
		return t.explain(attempt())
	})
}

// Send implements chat.Transport.
func (t *Transport) Send(ctx context.Context, message chat.Outgoing) (id string, err error) {
	err = t.write(ctx, message.Fleeting, func() error {
		sent, err := t.send(ctx, message)
		if err == nil {
			id = strconv.Itoa(sent.ID)
		}
		return err
	})
	return id, err
}

func (t *Transport) send(ctx context.Context, message chat.Outgoing) (*models.Message, error) {
	if message.File == nil {
		return t.bot.SendMessage(ctx, &bot.SendMessageParams{
			ChatID: t.options.Owner, Text: message.Text, LinkPreviewOptions: noPreview(), ReplyMarkup: keyboard(message.Buttons),
		})
	}
	upload := &models.InputFileUpload{Filename: message.File.Name, Data: bytes.NewReader(message.File.Data)}
	if message.File.IsImage() {
		return t.bot.SendPhoto(ctx, &bot.SendPhotoParams{ChatID: t.options.Owner, Photo: upload, Caption: message.Text})
	}
	return t.bot.SendDocument(ctx, &bot.SendDocumentParams{ChatID: t.options.Owner, Document: upload, Caption: message.Text})
}

// Edit implements chat.Transport. It also takes the message's buttons away.
func (t *Transport) Edit(ctx context.Context, id string, message chat.Outgoing) error {
	number, _ := strconv.Atoi(id)
	return t.write(ctx, message.Fleeting, func() error {
		_, err := t.bot.EditMessageText(ctx, &bot.EditMessageTextParams{ChatID: t.options.Owner, MessageID: number, Text: message.Text, LinkPreviewOptions: noPreview()})
		return err
	})
}

func noPreview() *models.LinkPreviewOptions { return &models.LinkPreviewOptions{IsDisabled: new(true)} }

func keyboard(buttons []chat.Button) models.ReplyMarkup {
	if len(buttons) == 0 {
		return nil
	}
	var rows [][]models.InlineKeyboardButton
	for _, button := range buttons {
		rows = append(rows, []models.InlineKeyboardButton{{Text: button.Label, CallbackData: button.Command}})
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: rows}
}

// courtesy makes a request whose failure changes nothing.
func (t *Transport) courtesy(ctx context.Context, attempt func() (bool, error)) {
	_ = t.retrier.Do(ctx, true, func() error {
		_, err := attempt()
		return t.explain(err)
	})
}

// React implements chat.Transport.
func (t *Transport) React(ctx context.Context, message chat.Message) {
	number, _ := strconv.Atoi(message.ID)
	reaction := models.ReactionType{Type: models.ReactionTypeTypeEmoji, ReactionTypeEmoji: &models.ReactionTypeEmoji{Emoji: "👾"}}
	t.courtesy(ctx, func() (bool, error) {
		return t.bot.SetMessageReaction(ctx, &bot.SetMessageReactionParams{ChatID: t.options.Owner, MessageID: number, Reaction: []models.ReactionType{reaction}})
	})
}

// Typing implements chat.Transport. Telegram ends it by itself.
func (t *Transport) Typing(ctx context.Context, on bool) {
	if on {
		t.courtesy(ctx, func() (bool, error) {
			return t.bot.SendChatAction(ctx, &bot.SendChatActionParams{ChatID: t.options.Owner, Action: models.ChatActionTyping})
		})
	}
}

// Fetch implements chat.Transport.
func (t *Transport) Fetch(ctx context.Context, message chat.Message) ([]byte, error) {
	file, err := t.bot.GetFile(ctx, &bot.GetFileParams{FileID: message.File.Ref})
	if err != nil {
		return nil, t.explain(err)
	}
	return t.get(ctx, t.bot.FileDownloadLink(file))
}

// Name returns the bot's user name.
func (t *Transport) Name(ctx context.Context) (string, error) {
	me, err := t.bot.GetMe(ctx)
	if err != nil {
		return "", t.explain(err)
	}
	return me.Username, nil
}

// Ping implements chat.Transport.
func (t *Transport) Ping(ctx context.Context) error {
	_, err := t.Name(ctx)
	return err
}

// Check implements chat.Transport.
func (t *Transport) Check(ctx context.Context) []chat.Check {
	name, err := t.Name(ctx)
	if err == nil {
		t.mu.Lock()
		err = t.fault
		t.mu.Unlock()
	}
	checks := []chat.Check{chat.Checked("Bot", "@"+name+" answers.", err)}
	if err != nil {
		return checks
	}
	if !t.Linked() {
		err = errUnlinked
	}
	return append(checks, chat.Checked("Owner", "The bot listens to you alone.", err))
}
