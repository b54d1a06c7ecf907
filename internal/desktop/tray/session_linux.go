package tray

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	notifications = "org.freedesktop.Notifications"
	notifyLimit   = 5 * time.Second
)

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// A session is the user's desktop.
type session struct{ bus *dbus.Conn }

func joinSession() (session, error) {
	// A bus that was started just for this would have no panel on it.
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err == nil {
		err = bus.Auth(nil)
	}
	if err == nil {
		err = bus.Hello()
	}
	if err != nil {
		return session{}, fmt.Errorf("cannot reach the desktop's D-Bus: %w; run this in a graphical session, or use `paddock open`", err)
	}
	var hasPanel bool
	if bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, "org.kde.StatusNotifierWatcher").Store(&hasPanel) == nil && !hasPanel {
		log.Print("warning: no panel shows tray icons yet, and this one appears once one does; GNOME needs the AppIndicator extension")
	}
	return session{bus}, nil
}

// ended is closed when the user logs out.
func (s session) ended() <-chan struct{} { return s.bus.Context().Done() }

func (s session) notify(title, body string) error {
	ctx, cancel := context.WithTimeout(context.Background(), notifyLimit)
	defer cancel()
	server := s.bus.Object(notifications, "/org/freedesktop/Notifications")
	var capabilities []string
	if err := server.CallWithContext(ctx, notifications+".GetCapabilities", 0).Store(&capabilities); err != nil {
		return err
	}
	// A title is never markup, and a server that knows none would show the escapes.
	if slices.Contains(capabilities, "body-markup") {
		body = markup.Replace(body)
	}
	const replacesNone, defaultTimeout = uint32(0), int32(-1)
	return server.CallWithContext(ctx, notifications+".Notify", 0,
		"Paddock", replacesNone, "dialog-warning", title, body, []string{}, map[string]dbus.Variant{}, defaultTimeout).Err
}

// literal keeps an underscore from marking an access key.
func literal(label string) string { return strings.ReplaceAll(label, "_", "__") }
