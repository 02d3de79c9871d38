package telegram

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
	"golang.org/x/time/rate"

	"bridge/internal/chat"
	"bridge/internal/settings"
)

const (
	requestTimeout = time.Minute
	// Telegram takes a message a second in one chat, and short bursts.
	burst = 5
)

var errUnlinked = errors.New("no owner is linked; set up again, and send the bot the code that you get")

type transport struct {
	// Connection's Owner is the linked user's id, which is also that of their chat with the bot.
	chat.Connection
	apiURL, token string
	bot           *bot.Bot
	client        *http.Client
	pace          *rate.Limiter
	retrier       chat.Retrier

	mu sync.Mutex
	// fault is why the last poll failed.
	fault error
}

func open(connection chat.Connection) (chat.Transport, error) {
	t := &transport{Connection: connection, client: chat.Client(requestTimeout), pace: rate.NewLimiter(1, burst)}
	t.apiURL, t.token = strings.TrimRight(t.Values.String("apiUrl"), "/"), t.Secrets["token"]
	var err error
	t.bot, err = bot.New(t.token, bot.WithSkipGetMe(), bot.WithServerURL(t.apiURL), bot.WithHTTPClient(requestTimeout, t.client))
	if err != nil || t.bot.ID() == 0 || strings.ContainsAny(t.token, " /?#%") {
		return nil, errors.New("a bot token looks like 123456:ABC-DEF; get one from @BotFather, and set up again")
	}
	return t, nil
}

// Render needs no escapes, since messages go with no parse mode.
func (*transport) Render(harness, text string) string {
	return "👾 Agent · " + harness + "\n\n" + text
}

// explain rewrites an error of the Bot API without the token, which is part of every address.
func (t *transport) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, bot.ErrorUnauthorized), errors.Is(err, bot.ErrorNotFound):
		return errors.New("Telegram does not know this token; get the bot's token from @BotFather, and set up again")
	case chat.NeverSent(err):
		return &chat.Retryable{Cause: fmt.Errorf("nothing answers at %s; check the network", t.apiURL)}
	}
	plain := fmt.Errorf("Telegram: %.300s", strings.ReplaceAll(err.Error(), t.token, "***"))
	if limited, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
		return &chat.Retryable{Cause: plain, After: time.Duration(limited.RetryAfter) * time.Second}
	}
	return plain
}

// write makes a request that shows in the owner's chat, within the rate limits.
func (t *transport) write(ctx context.Context, noRetry bool, attempt func() error) error {
	if t.Owner == "" {
		return errUnlinked
	}
	return t.retrier.Do(ctx, noRetry, func() error {
		if err := t.pace.Wait(ctx); err != nil {
			return err
		}
		return t.explain(attempt())
	})
}

func (t *transport) Send(ctx context.Context, message chat.Outgoing) (id string, err error) {
	cutOff := false
	err = t.write(ctx, message.NoRetry, func() error {
		sent, err := t.send(ctx, message)
		cutOff = errors.As(err, new(*url.Error)) && !chat.NeverSent(err)
		if err == nil {
			id = strconv.Itoa(sent.ID)
		}
		return err
	})
	if cutOff {
		return "", fmt.Errorf("%w: %w", chat.ErrMaybeSent, err)
	}
	return id, err
}

func (t *transport) send(ctx context.Context, message chat.Outgoing) (*models.Message, error) {
	if message.File == nil {
		return t.bot.SendMessage(ctx, &bot.SendMessageParams{
			ChatID: t.Owner, Text: message.Text, LinkPreviewOptions: noPreview(), ReplyMarkup: keyboard(message.Buttons),
		})
	}
	upload := &models.InputFileUpload{Filename: message.File.Name, Data: bytes.NewReader(message.File.Data)}
	if message.File.IsImage() {
		return t.bot.SendPhoto(ctx, &bot.SendPhotoParams{ChatID: t.Owner, Photo: upload, Caption: message.Text})
	}
	return t.bot.SendDocument(ctx, &bot.SendDocumentParams{ChatID: t.Owner, Document: upload, Caption: message.Text})
}

// Edit also takes the message's buttons away.
func (t *transport) Edit(ctx context.Context, id string, message chat.Outgoing) error {
	number, _ := strconv.Atoi(id)
	return t.write(ctx, message.NoRetry, func() error {
		_, err := t.bot.EditMessageText(ctx, &bot.EditMessageTextParams{ChatID: t.Owner, MessageID: number, Text: message.Text, LinkPreviewOptions: noPreview()})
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

// bestEffort makes a request whose failure changes nothing.
func (t *transport) bestEffort(ctx context.Context, attempt func() (bool, error)) {
	_ = t.retrier.Do(ctx, true, func() error {
		_, err := attempt()
		return t.explain(err)
	})
}

func (t *transport) React(ctx context.Context, message chat.Message) {
	number, _ := strconv.Atoi(message.ID)
	reaction := models.ReactionType{Type: models.ReactionTypeTypeEmoji, ReactionTypeEmoji: &models.ReactionTypeEmoji{Emoji: "👾"}}
	t.bestEffort(ctx, func() (bool, error) {
		return t.bot.SetMessageReaction(ctx, &bot.SetMessageReactionParams{ChatID: t.Owner, MessageID: number, Reaction: []models.ReactionType{reaction}})
	})
}

// Typing is never turned off, since Telegram ends it by itself.
func (t *transport) Typing(ctx context.Context, on bool) {
	if on {
		t.bestEffort(ctx, func() (bool, error) {
			return t.bot.SendChatAction(ctx, &bot.SendChatActionParams{ChatID: t.Owner, Action: models.ChatActionTyping})
		})
	}
}

func (t *transport) Fetch(ctx context.Context, message chat.Message) ([]byte, error) {
	file, err := t.bot.GetFile(ctx, &bot.GetFileParams{FileID: message.File.Ref})
	if err != nil {
		return nil, t.explain(err)
	}
	return t.get(ctx, t.bot.FileDownloadLink(file))
}

func (t *transport) SetUp(ctx context.Context, _ settings.Values) (codeTo string, err error) {
	me, err := t.bot.GetMe(ctx)
	if err != nil || t.Owner != "" {
		return "", t.explain(err)
	}
	return "@" + me.Username + " on Telegram", nil
}

// TearDown has nothing to undo, since the bot is polled.
func (*transport) TearDown(context.Context) error { return nil }

func (t *transport) Check(ctx context.Context) []chat.Check {
	me, err := t.bot.GetMe(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err = cmp.Or(t.explain(err), t.fault); err != nil {
		return []chat.Check{chat.Checked("Bot", "", err)}
	}
	if t.Owner == "" {
		err = errUnlinked
	}
	return []chat.Check{chat.Checked("Bot", "@"+me.Username+" answers.", nil), chat.Checked("Owner", "The bot listens to you alone.", err)}
}
