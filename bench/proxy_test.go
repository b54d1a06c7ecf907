package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

// newProxyRig runs the server under a hostname, and returns the proxy's address, that name and the status.
func newProxyRig(b *testing.B, rest string) (r rig, address, host string, status api.Status) {
	b.Setenv("PADDOCK_PROXY_PORT", "0")
	r = newRig(b, "processes:\n  web: {command: server, port: auto, hostname: true}\n"+rest)
	r.paddock("up", "-d")
	status = r.status()
	public, err := url.Parse(*status.Resources[0].PublicURL)
	r.check(err)
	return r, "http://127.0.0.1:" + public.Port(), public.Host, status
}

func (r rig) status() (status api.Status) {
	output, err := exec.Command("paddock", "status", "--json").Output()
	r.check(errors.Join(err, json.Unmarshal(output, &status)))
	return status
}

// send returns how many bytes the answer had.
func (r rig) send(address, host string, body io.Reader) int64 {
	request, err := http.NewRequest(http.MethodPost, address, body)
	r.check(err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	r.check(err)
	defer response.Body.Close()
	bytes, err := io.Copy(io.Discard, response.Body)
	if r.check(err); response.StatusCode != http.StatusOK {
		r.b.Fatal(response.Status)
	}
	return bytes
}

// BenchmarkProxy sets the requests a second against those of nginx: with a plain proxy_pass,
// and tuned to keep its connections to the server open.
func BenchmarkProxy(b *testing.B) {
	for _, program := range []string{"nginx", "wrk"} {
		if _, err := exec.LookPath(program); err != nil {
			b.Skip("missing program: " + program)
		}
	}
	r, address, host, status := newProxyRig(b, "")
	port, conf := r.freePort(), filepath.Join(r.dir, "nginx.conf")
	r.check(os.WriteFile(conf, fmt.Appendf(nil, `worker_processes auto; pid nginx.pid; events {}
http { access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  upstream web { server 127.0.0.1:%d; keepalive 64; }
  proxy_set_header Host $http_host; proxy_set_header X-Forwarded-For $remote_addr; proxy_set_header X-Forwarded-Proto $scheme;
  proxy_set_header Connection "";
  server { listen 127.0.0.1:%s;
    location /plain/ { proxy_pass http://127.0.0.1:%[1]d/; proxy_http_version 1.0; }
    location /tuned/ { proxy_pass http://web/; proxy_http_version 1.1; } } }`,
		*status.Resources[0].Port, port), 0o600))
	nginx := []string{"-p", r.dir, "-c", conf, "-e", filepath.Join(r.dir, "nginx.log")}
	r.must(exec.Command("nginx", nginx...))
	defer r.must(exec.Command("nginx", append(nginx, "-s", "stop")...))
	rate := func(address string) float64 {
		output, err := exec.Command("wrk", "-t1", "-c32", "-d2s", "-H", "Host: "+host, address+"/bytes?n=100").Output()
		match := regexp.MustCompile(`Requests/sec:\s*([\d.]+)`).FindSubmatch(output)
		if err != nil || match == nil || bytes.Contains(output, []byte("Non-2xx")) {
			b.Fatalf("%v\n%s", err, output)
		}
		rate, _ := strconv.ParseFloat(string(match[1]), 64)
		return rate
	}
	var ours, plain, tuned float64
	for b.Loop() {
		ours += rate(address)
		plain += rate("http://127.0.0.1:" + port + "/plain")
		tuned += rate("http://127.0.0.1:" + port + "/tuned")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours/float64(b.N), "paddock-req/s")
	b.ReportMetric(ours/plain, "of-nginx")
	b.ReportMetric(ours/tuned, "of-tuned-nginx")
}

// BenchmarkProxyMemory reports what 1 GiB each way adds to the supervisor's peak.
func BenchmarkProxyMemory(b *testing.B) {
	r, address, host, status := newProxyRig(b, "")
	peak := func() float64 { return r.peakMiB(status.Supervisor.PID) }
	size := int64(1 << 30)
	if testing.Short() {
		size /= 64
	}
	zeros, err := os.Open("/dev/zero")
	r.check(err)
	defer zeros.Close()
	before := peak()
	for b.Loop() {
		if got := r.send(fmt.Sprint(address, "/bytes?n=", size), host, io.LimitReader(zeros, size)); got != size {
			b.Fatalf("got %d bytes", got)
		}
	}
	b.ReportMetric(peak()-before, "added-MiB")
}

// BenchmarkWake sets the first request to a sleeping stack against `start` of the same stack, stopped.
func BenchmarkWake(b *testing.B) {
	b.Setenv("PADDOCK_START_SETTLE_MS", "0")
	r, address, host, _ := newProxyRig(b, "  worker: {command: server, port: auto}\nsleep_after: 300ms\n")
	var wakes, starts []time.Duration
	for b.Loop() {
		r.check(probes.Poll(b.Context(), func() bool {
			return !slices.ContainsFunc(r.status().Resources, func(r api.Resource) bool { return r.State != reconcile.Asleep })
		}))
		wakes = append(wakes, timed(func() { r.send(address+"/bytes?n=1", host, nil) }))
		r.paddock("stop", "web", "worker")
		starts = append(starts, timed(func() { r.paddock("start", "web", "worker") }))
	}
	reportRatio(b, wakes, starts)
}
