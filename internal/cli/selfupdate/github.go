package selfupdate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/paddock-run/paddock/internal/core/version"
)

// A limit bounds one request, since the server is not trusted.
type limit struct {
	bytes int64
	time  time.Duration
}

var (
	listingLimit   = limit{4 << 20, 30 * time.Second}
	signatureLimit = limit{4 << 10, 30 * time.Second}
	archiveLimit   = limit{256 << 20, 15 * time.Minute}
)

type release struct {
	Tag    string  `json:"tag_name"`
	Assets []asset `json:"assets"`
}

type asset struct {
	Name  string `json:"name"`
	State string `json:"state"`
	Size  int64  `json:"size"`
	URL   string `json:"browser_download_url"`
}

func (r release) asset(name string) (asset, error) {
	for _, a := range r.Assets {
		if a.Name == name && a.State == "uploaded" {
			return a, nil
		}
	}
	return asset{}, fmt.Errorf("the release %s has no file %s; if it is being published now, try again later", r.Tag, name)
}

// latestRelease returns the newest release that is neither a draft nor a pre-release.
func latestRelease(ctx context.Context, repository string) (found release, err error) {
	body, err := get(ctx, repository+"/releases/latest", "application/vnd.github+json", listingLimit)
	if errors.Is(err, errNotFound) {
		return found, fmt.Errorf("%s has no release; if you set PADDOCK_UPDATE_URL, check it", repository)
	} else if err != nil {
		return found, err
	}
	if err := json.Unmarshal(body, &found); err != nil {
		return found, fmt.Errorf("%s did not answer with a release (%w); check whether a proxy or a login page is in the way", repository, err)
	}
	return found, nil
}

func download(ctx context.Context, file asset, most limit) ([]byte, error) {
	if file.Size < 0 || file.Size > most.bytes {
		return nil, fmt.Errorf("%s is listed with %d bytes, and paddock downloads at most %s; see %s", file.Name, file.Size, humanize.IBytes(uint64(most.bytes)), releasesPage)
	}
	body, err := get(ctx, file.URL, "application/octet-stream", limit{file.Size, most.time})
	if err == nil && int64(len(body)) < file.Size {
		err = cutOff(len(body))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot download %s, so nothing was changed: %w", file.Name, err)
	}
	return body, nil
}

var errNotFound = errors.New("the server does not have it; try again later")

func cutOff(received int) error {
	return fmt.Errorf("the answer was cut off after %d bytes; try again", received)
}

// get sends no credentials, so none can follow a redirect.
func get(ctx context.Context, url, accept string, most limit) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, most.time, fmt.Errorf("it took more than %v", most.time))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	request.Header.Set("User-Agent", "paddock/"+version.Build().Version)
	request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; check your connection, and try again", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, statusError(response)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, most.bytes+1))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, cutOff(len(body))
	case err != nil:
		return nil, fmt.Errorf("%w; check your connection, and try again", err)
	case int64(len(body)) > most.bytes:
		return nil, fmt.Errorf("the server sent more than the %d bytes expected; try again later", most.bytes)
	}
	return body, nil
}

func statusError(response *http.Response) error {
	if wait, limited := rateLimit(response); limited {
		minutes := max(1, (wait+time.Minute-1)/time.Minute)
		return fmt.Errorf("GitHub's rate limit for your address is used up; try again in %d min", minutes)
	}
	if response.StatusCode == http.StatusNotFound {
		return errNotFound
	}
	return fmt.Errorf("the server answered %d %s; try again later", response.StatusCode, http.StatusText(response.StatusCode))
}

// rateLimit reads the headers in the order that GitHub's documentation gives.
func rateLimit(response *http.Response) (wait time.Duration, limited bool) {
	if response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && response.Header.Get("X-RateLimit-Remaining") == "0" {
		return time.Until(time.Unix(reset, 0)), true
	}
	return time.Minute, response.StatusCode == http.StatusTooManyRequests
}
