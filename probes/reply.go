package probes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"syscall"
	"time"
)

// Reply connects to an address, sends some text, and returns nil once the answer matches.
func Reply(ctx context.Context, address, send string, match *regexp.Regexp) error {
	const longest = 64 << 10
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return syscall.ECONNREFUSED
	} else if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := io.WriteString(conn, send); err != nil {
		return err
	}
	var answer []byte
	for buffer := make([]byte, 4096); len(answer) < longest && err == nil; {
		var n int
		n, err = conn.Read(buffer)
		answer = append(answer, buffer[:n]...)
		if match.Match(answer) {
			return nil
		}
		// A server that has said something else, such as that it is loading, keeps the connection open.
		_ = conn.SetReadDeadline(time.Now().Add(restOfReply))
	}
	if len(answer) == 0 {
		return errors.New("it gave no answer")
	}
	answer = bytes.TrimSpace(answer)
	last := answer[bytes.LastIndexByte(answer, '\n')+1:]
	return fmt.Errorf("it answered %.100q", last)
}

// restOfReply is how long an answer that has begun may pause.
const restOfReply = 250 * time.Millisecond
