package compat

import (
	"fmt"
	"net"
	"path/filepath"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/paddock-run/paddock/cmd/paddock/testdata/paseo"
)

// surveyPlugin takes a plugin through `paddock ppd`, with a stand-in for Paseo.
func surveyPlugin(u *user) {
	need(u.t, "node")
	need(u.t, "git")
	u.installPaseo()
	u.t.Cleanup(func() { u.execute(u.binary, "ppd", "daemon", "down") })

	u.situation = "with no daemon"
	u.run("ppd no-such-command")
	u.json("ppd doctor")
	u.json("ppd daemon status")
	u.json("ppd create", "hello", "--no-init")
	u.run("ppd create hello --no-init")
	u.json("ppd check", "hello", "--approx")
	u.json("ppd registry precheck", "hello")
	u.run("ppd skill")
	u.run("ppd skill install")

	u.situation = "with a daemon"
	u.variables["PORT"] = u.freePort()
	u.json("ppd daemon up", "--port", "$PORT", "--fake-agent")
	u.write("plain/paseo-plugin.json", `{"id": "plain", "requirements": {"paseo": ">=0.8.0"}}`)
	u.write("plain/index.server.ts", "export default function contribute() { return () => {}; }\n")
	u.json("ppd install", "plain")
	u.json("ppd daemon status")
	u.variables["AGENT"] = fmt.Sprint(at(u.json("ppd agent run", `[{"say": "hello"}]`), "agentId"))
	u.json("ppd agent send", "$AGENT", `[{"fail": "on purpose"}]`)
	u.json("ppd agent timeline", "$AGENT")

	u.situation = "with a plugin that fails"
	u.write("plain/index.server.ts", "export default function contribute() { throw new Error('no'); }\n")
	u.json("ppd install", "plain")
	u.json("ppd check", "plain", "--approx")
	u.run("ppd daemon down")

	u.situation = "with a declared daemon"
	u.write("paddock.yaml", "dev_daemons: {paseo: {port: "+u.freePort()+"}}")
	u.json("diff")
	u.json("up -d")
	u.json("ppd daemon status")
}

// surveyBrowser drives a page with Paseo's labels through `ppd web`.
func surveyBrowser(u *user) {
	need(u.t, "node")
	need(u.t, "git")
	need(u.t, "chromium")
	u.installPaseo()
	u.t.Cleanup(func() { u.execute(u.binary, "ppd", "daemon", "down") })

	page, err := filepath.Abs(repository + "/cmd/paddock/testdata/webui")
	must(u.t, err)
	u.variables["PAGE"], u.variables["PORT"] = page, u.freePort()
	u.run("ppd daemon up --port $PORT --web-dist $PAGE --workspace demo")
	u.json("ppd web", "--wait", "0", "--command", "Open Hello panel", "--click", "Complain", "--shot", "page.png")
}

// installPaseo puts the stand-in's CLI and client where npm would.
func (u *user) installPaseo() {
	u.install("paseo", `exec standin-paseo "$@"`)
	const modules = "../node_modules/"
	client := esbuild.Transform(paseo.ClientSource, esbuild.TransformOptions{Loader: esbuild.LoaderTS, Format: esbuild.FormatESModule})
	u.write(modules+"@getpaseo/client/package.json", `{"type": "module"}`)
	for _, name := range []string{"@getpaseo/client/dist/daemon-client.js", "@getpaseo/client/dist/index.js", "ws/wrapper.mjs"} {
		u.write(modules+name, string(client.Code))
	}
	cli := filepath.Join(u.folder("node_modules/@getpaseo/cli/bin"), "paseo")
	u.shell("mv ../bin/paseo ../node_modules/@getpaseo/cli/bin")
	u.env = append(u.env, "PASEO_BIN="+cli)
}

func (u *user) freePort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(u.t, err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
