package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

func TestEachCheckoutHasItsOwnNameForGood(t *testing.T) {
	main := inGit(newWorld(t, named+"  api: {command: fixture serve, port: auto, hostname: Our API, env: {SITE: '${{ web.public_url }}'}}"))
	feature, clone := main.addWorktree("shop-search"), main.in("clone")
	clone.write("paddock.yaml", named)
	printed := main.run("up", "-d").stdout
	feature.run("up", "-d")
	clone.run("up", "-d")
	port := portOfURL(main.publicURL("web"))
	contains(t, printed, "http://web.shop.localhost:"+port, "http://our-api.shop.localhost:"+port)
	equal(t, "the reference", feature.variable("api", "SITE"), "http://web.shop-search.localhost:"+port)

	main.killSupervisor()
	clone.run("up", "-d")
	main.wantNoDiff()
	for host, want := range map[string]string{
		"web.shop.localhost": "200 project", "WEB.shop-search.localhost.": "200 shop-search", "web.shop-2.localhost": "200 clone",
		"web.other.localhost": "404", "other.shop.localhost": "404", "localhost": "404", "127.0.0.1": "403", "web.shop.localhost.example": "403",
	} {
		contains(t, visit("http://"+host+":"+port+"/folder"), want)
	}
	contains(t, feature.run("focus", "web").stdout, "http://localhost:"+port)
	equal(t, "plain localhost", visit("http://localhost:"+port+"/folder"), "200 shop-search")

	main.run("down")
	contains(t, visit("http://web.shop.localhost:"+port), "503 web is stopped")
	main.run("down", "--all")
	main.eventually("the proxy's port is free", func() bool { return !listening(atoi(port)) })
}

func TestTheProxyCarriesHeadersStreamsAndSockets(t *testing.T) {
	w := newWorld(t, named)
	w.run("up", "-d")
	address := w.publicURL("web")
	host := strings.TrimPrefix(address, "http://")
	equal(t, "what arrives", visit(address+"/request?a;b=%zz", "X-Forwarded-For", "203.0.113.1"), fmt.Sprintf("200 %s a;b=%%zz 127.0.0.1 %[1]s http", host))

	body, send := io.Pipe()
	go fmt.Fprintln(send, "one") //nolint:errcheck // A failure shows in the answer.
	response, err := localClient(nil).Post(address+"/lines", "text/plain", body)
	must(t, err)
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	lines.Scan()
	equal(t, "the answer, while the body is still open", lines.Text(), "got one")
	must(t, send.Close())

	client := localClient(nil)
	client.Transport.(*http.Transport).DisableKeepAlives = false
	socket, _, err := websocket.Dial(t.Context(), address+"/socket", &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // The library does.
	must(t, err)
	defer func() { _ = socket.CloseNow() }()
	must(t, socket.Write(t.Context(), websocket.MessageText, []byte("hello")))
	_, message, err := socket.Read(t.Context())
	must(t, err)
	equal(t, "the socket's answer", string(message), "hello!")
}

func TestARequestWaitsForAStartAndIsToldOfAFailure(t *testing.T) {
	w := newWorld(t, `
processes:
  web: {command: 'until test -f go-on; do sleep 0.01; done; exec fixture serve', port: auto, hostname: true}
  setup: {command: 'echo "Error: token hunter2 <b>"; exit 3', once: true}
  admin: {command: fixture serve, port: auto, hostname: true, needs: [setup]}
`)
	up := w.start("paddock", "up", "-d")
	w.awaitState("setup", reconcile.Crashed)
	answer := make(chan string, 1)
	go func(address string) { answer <- visit(address + "/folder") }(w.publicURL("web"))

	equal(t, "for a program", visit(w.publicURL("admin")), "502 setup has crashed, and admin needs it: exited with code 3")
	page := visit(w.publicURL("admin"), "Accept", "text/html")
	contains(t, page, "<h1>setup has crashed", api.Value(w.status().Supervisor.URL)+"/applications/")
	lacks(t, page, "hunter2")
	w.write("go-on", "")
	equal(t, "the request that waited", <-answer, "200 project")
	up.wait()
}

func TestARestartFailsNoRequestThatCameAfterTheOldServerClosed(t *testing.T) {
	w := newWorld(t, named)
	w.run("up", "-d")
	address, port := w.publicURL("web"), w.port("web")
	w.edit("command: fixture serve", "command: 'until test -f go-on; do sleep 0.01; done; exec fixture serve'")
	restart := w.start("paddock", "restart", "web")
	w.eventually("the old server has closed", func() bool { return !listening(port) })
	var requests sync.WaitGroup
	for i := range 40 {
		requests.Go(func() {
			if got := visit(address + "/folder"); got != "200 project" {
				t.Errorf("got %s", got)
			}
		})
		if i == 20 {
			w.write("go-on", "")
		}
	}
	requests.Wait()
	equal(t, "the restart's exit code", restart.wait(), 0)
}

func TestTheProxyPassesNothingToAStrangerOrToPaddock(t *testing.T) {
	dashboard := freePort()
	w := newWorld(t, fmt.Sprintf(`
processes:
  web: {command: sleep 600, port: auto, hostname: true, ready: {exec: 'test ! -f no'}}
  outside: {port: %d, hostname: true}
`, dashboard)).with(fmt.Sprint("PADDOCK_PORT=", dashboard))
	w.run("up", "-d")
	contains(t, visit(w.publicURL("outside")+"/api/projects"), "502", "never passes requests to")
	w.in("elsewhere").stranger(w.port("web"))
	contains(t, visit(w.publicURL("web")), "502", "is not part of it")
}

func TestATakenProxyPortStopsNothing(t *testing.T) {
	port := freePort()
	w := newWorld(t, named).with(fmt.Sprint("PADDOCK_PROXY_PORT=", port))
	stranger := w.in("elsewhere").stranger(port)
	contains(t, w.run("up", "-d").stderr, fmt.Sprintf("hostnames are not served, since port %d is held by", port), fmt.Sprint("pid ", stranger.cmd.Process.Pid))
	stranger.signal(os.Kill)
	stranger.wait()
	address := w.publicURL("web")
	w.eventually("it takes the port once that is free", func() bool { return visit(address+"/folder") == "200 project" })
}

func TestClientsPastTheLimitAreRefused(t *testing.T) {
	w := newWorld(t, named)
	w.run("up", "-d")
	address := w.publicURL("web")
	var idle []net.Conn
	for range 1000 {
		conn, err := net.Dial("tcp", "127.0.0.1:"+portOfURL(address))
		must(t, err)
		idle = append(idle, conn)
		_, err = fmt.Fprint(conn, "GET / HTTP/1.1\r\nHost: nothing.localhost\r\n\r\n")
		must(t, err)
	}
	lacks(t, visit(address+"/folder"), "200")
	equal(t, "its state", w.resource("web").State, reconcile.Ready)
	for _, conn := range idle {
		must(t, conn.Close())
	}
	w.eventually("it serves again", func() bool { return visit(address+"/folder") == "200 project" })
}
