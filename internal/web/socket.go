package web

import (
	"context"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// socket serves a WebSocket. The page streams this way because a browser gives
// all the tabs of one origin six connections, which event streams would use up.
func socket(path string, serve func(*websocket.Conn, *http.Request)) route {
	return route{method: http.MethodGet, path: path, handle: func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: r.Header.Values("Sec-WebSocket-Protocol")})
		if err != nil {
			return
		}
		defer func() { _ = conn.Close(websocket.StatusGoingAway, "") }()
		serve(conn, r)
	}}
}

// pushing serves a WebSocket that only the server speaks on.
func pushing(path string, push func(ctx context.Context, r *http.Request, send func(any) error) error) route {
	return socket(path, func(conn *websocket.Conn, r *http.Request) {
		ctx := conn.CloseRead(r.Context())
		_ = push(ctx, r, func(value any) error {
			ctx, cancel := context.WithTimeout(ctx, stallLimit)
			defer cancel()
			return wsjson.Write(ctx, conn, value)
		})
	})
}
