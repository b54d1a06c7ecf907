package forms

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNoEditMakesANameStandForSomethingElse(t *testing.T) {
	location := project(t, `x-uses: &uses {needs: [api, cache]}
processes:
  api: {command: x}
  cache: {command: x}
applications:
  shop:
    processes:
      api: {command: x}
      helper: {command: x}
      web: {<<: *uses, command: x}
`)
	inShop := func(name string) Target { return Target{kindProcess, "shop", name} }
	for want, edit := range map[string]Edit{
		"shop/api is still used by shop/web":                removalOf(location, inShop("api")),
		"shop/web would use shop/helper in place of cache":  editOf(location, Target{Kind: kindProcess, Name: "cache"}, "helper"),
		"shop/web would use shop/cache in place of cache; ": editOf(location, inShop("helper"), "cache"),
		"would use shop/cache":                              editOf(location, inShop(""), "cache", set("command", "x")),
	} {
		contains(t, sent(Save(location, edit)), want, `"saved":false`)
	}
	contains(t, sent(Read(location, inShop("web"))), `"needable":["cache","shop/api","helper"]`)
	contains(t, sent(Save(location, editOf(location, inShop("api"), "http"))), `"saved":true`)
	contains(t, textOf(location), "needs: [http, cache]", "\n  api: {")
}

func TestAPasswordWithinACommandIsKeptThoughUnseen(t *testing.T) {
	location := project(t, "processes:\n  web:\n    command: serve --password hunter2 -v\n    env: {KEYCLOAK_URL: 'http://k', CACHE_KEY_PREFIX: shop}\n")
	contains(t, sent(Read(location, web)), "serve --password (hidden) -v", "http://k", `"shop"`)
	contains(t, sent(Save(location, editOf(location, web, "web", set("command", "echo (hidden)")))), "no longer clear", `"diff":[]`)
	contains(t, sent(Save(location, editOf(location, web, "web", set("command", "run --password (hidden) -q")))), `"saved":true`)
	contains(t, textOf(location), "run --password hunter2 -q")
}

func TestAMaskThatIsCopiedOrSwappedIsRefused(t *testing.T) {
	location := project(t, "processes: {web: {command: 'sync pg://a:one@x pg://b:two@y'}}\n")
	for _, edit := range []Edit{
		editOf(location, web, "web", set("command", "sync pg://b:(hidden)@y pg://a:(hidden)@x")),
		editOf(location, web, "web", set("env.URL", "pg://a:(hidden)@x")),
		editOf(location, Target{Kind: kindProcess}, "new", set("command", "run pg://a:(hidden)@x")),
	} {
		contains(t, sent(Save(location, edit)), "no longer clear")
	}
	contains(t, sent(Save(location, editOf(location, web, "web", set("command", "copy pg://a:(hidden)@x pg://b:(hidden)@z")))), `"saved":true`)
	contains(t, textOf(location), "copy pg://a:one@x pg://b:two@z")
}

func TestAnEntryIsEditedInTheFileThatDeclaresIt(t *testing.T) {
	location := project(t, "include: [more.yaml]\nprocesses: {job: {command: x, needs: [web]}}\n")
	more := filepath.Join(location.Dir, "more.yaml")
	must(t, os.WriteFile(more, []byte("processes:\n  web: {command: x}\n"), 0o644))
	contains(t, sent(Save(location, removalOf(location, web))), `"saved":false`, `"file":"paddock.yaml"`)
	contains(t, sent(Save(location, editOf(location, web, "web", set("env_file", []any{"absent.env"})))), `"saved":true`, "absent.env is not there")
	text, err := os.ReadFile(more)
	must(t, err)
	contains(t, string(text), "env_file: [absent.env]")
}

func TestTheFirstEntryAndARemovalLeaveATidyFile(t *testing.T) {
	location := project(t, "# Nothing yet.\n")
	contains(t, sent(Save(location, editOf(location, Target{Kind: kindProcess}, "web", set("command", "x")))), `"saved":true`)
	contains(t, textOf(location), "# Nothing yet.\n")
	location = project(t, "processes:\n  a: {command: x}\n\n  # It serves.\n  web:\n    command: x\n\n  b: {command: x}\n")
	Save(location, removalOf(location, web))
	contains(t, textOf(location), "  a: {command: x}\n\n  b:")
}
