package service

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"

	"bridge/internal/gate"
	"bridge/internal/owner"
)

var errApproveInDialog = errors.New("while the tray app runs, a request can be allowed only in Bridge's own dialog; answer it there")

// surface is the owner API as one place offers it. Places differ in how surely the owner is at them.
type surface struct {
	*Service
	// place is for the record: "the dialog".
	place string
	from  gate.CallerInfo
	// confirms is true where an agent could be at work, so that widening needs the owner's word in a prompt.
	confirms bool
	// refusal is set where nothing may be widened.
	refusal error
}

func (s *Service) surface(id, name, place string) surface {
	return surface{Service: s, place: place, from: gate.CallerInfo{ID: id, Identity: gate.Identity{Name: name}}}
}

// Window is the owner API for Bridge's own windows, where only the owner can be.
func (s *Service) Window() owner.API {
	s.hasWindows.Do(func() { s.gate.ShowPictures(s.ctx) })
	return s.surface("owner", "The owner, in Bridge's window", "Bridge's window")
}

// Terminal is the owner API for the command that hosts the service.
func (s *Service) Terminal() owner.API {
	return s.surface("host", "The command that started Bridge", "the command line")
}

// Menu is the owner API for the tray menu, which any program on the desktop's bus can click.
func (s *Service) Menu() owner.API {
	menu := s.surface("menu", "The tray menu", "the tray menu")
	menu.confirms = true
	return menu
}

func (s *Service) popup() surface {
	popup := s.surface("popup", "The browser's toolbar popup", "the toolbar popup")
	popup.confirms = true
	return popup
}

// commandLine is the owner API for a command, which an agent with a shell can run as well as the owner.
func (s *Service) commandLine(pid int, key string) owner.API {
	command := s.surface("command", "A command run by "+gate.Legible(startedBy(pid)), "the command line")
	presented := sha256.Sum256([]byte(key))
	switch {
	case s.host == owner.Tray:
		command.confirms = true
	case s.keyHash == nil || subtle.ConstantTimeCompare(presented[:], s.keyHash[:]) != 1:
		command.refusal = owner.ErrKeyNeeded
	}
	return command
}

// widen runs a command that gives callers more, if this surface may.
func (s surface) widen(ctx context.Context, command gate.Widening, question gate.Question) error {
	command.From, command.Refusal = s.from, s.refusal
	if s.confirms {
		question.Warning = "Allow this only if you have just asked for it yourself."
		command.Confirm = &question
	}
	return s.gate.Widen(ctx, command)
}

// refuse records an attempt that this surface may not make.
func (s surface) refuse(ctx context.Context, action, summary string, refusal error) error {
	return s.gate.Widen(ctx, gate.Widening{From: s.from, Action: action, Summary: summary, Refusal: refusal})
}

// narrow records a command that took access away. Any surface may give one.
func (s surface) narrow(action, target, summary string) { s.gate.Note(s.from, action, target, summary) }
