//go:build browser

package web_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	rt "github.com/phasescan/phasescan/internal/resulttest"
	"github.com/phasescan/phasescan/results/web"
)

var screenshots = flag.String("screenshots", "", "keep screenshots in this directory")

type tab struct {
	*testing.T
	ctx context.Context
}

func open(t *testing.T, link string) tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1400, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := tab{t, ctx}
	run(b, chromedp.Navigate(link))
	return b
}

func run[T any](b tab, action chromedp.Action[T]) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, action)
	if err != nil {
		text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		b.Fatalf("%v; the page says:\n%.2000s", err, text)
	}
	return result
}

// await waits until a JavaScript condition holds. In it, $ finds an element by its id.
func (b tab) await(condition string) {
	b.Helper()
	run(b, chromedp.Poll[bool]("(($) => Boolean("+condition+"))((id) => document.getElementById(id))", chromedp.WithPollingTimeout(time.Minute)))
}

func (b tab) awaitText(id, text string) {
	b.Helper()
	b.await(fmt.Sprintf("!$(%q).hidden && $(%[1]q).innerText.includes(%q)", id, text))
}

func (b tab) awaitFigure(shown string) {
	b.Helper()
	b.await(fmt.Sprintf(`$("figure").dataset.shown === %q && $("figure").naturalWidth > 1000`, shown))
}

// choose picks a value in the nth menu.
func (b tab) choose(n int, value string) {
	b.Helper()
	run(b, chromedp.Evaluate[bool](fmt.Sprintf(`(() => {
		const menu = document.forms[0].elements[%d];
		menu.value = %q;
		return menu.dispatchEvent(new Event("change", { bubbles: true }));
	})()`, n, value)))
}

func (b tab) hover(across, down float64) {
	b.Helper()
	r := run(b, chromedp.Evaluate[map[string]float64](`document.getElementById("figure").getBoundingClientRect().toJSON()`))
	run(b, chromedp.MouseEvent("mouseMoved", r["left"]+across*r["width"], r["top"]+down*r["height"]))
}

func (b tab) screenshot(name string) {
	b.Helper()
	if *screenshots == "" {
		return
	}
	if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), run(b, chromedp.CaptureScreenshot()), 0o600); err != nil {
		b.Fatal(err)
	}
}

func TestBrowserFollowsASweep(t *testing.T) {
	s, failure := &source{}, web.Failure{Point: "x=0 y=1.4", Message: `<img src="x"> is only text`}
	s.set(magnet(t).Advance(t, 0, 20), "running", 620, failure)
	server := start(t, s)
	b := open(t, server.Link)
	b.awaitFigure(" 620 1 running")
	b.awaitText("summary", "620 of 1,271 points")
	b.awaitText("workers", "<i>node</i>")
	b.awaitText("failures", failure.Message)
	b.hover(0.15, 0.8)
	b.awaitText("tip", "stable_retrieval")
	b.screenshot("running")
	b.hover(0.65, 0.5)
	b.awaitText("tip", "pending")

	done := magnet(t).Finish(t)
	done.Refine(t)
	s.set(done, "done", 1271, failure)
	b.awaitFigure(" 1271 1 done")
	b.choose(0, "margin")
	b.awaitFigure("value=margin 1271 1 done")
	b.screenshot("column")
	b.choose(5, "y=0.2")
	b.awaitFigure("value=margin&at=y%3D0.2 1271 1 done")
	b.hover(0.5, 0.2)
	b.awaitText("tip", "y\t0.2")

	sizes := run(b, chromedp.Evaluate[[]int](`Promise.all([...document.querySelectorAll("#downloads a")].map(async (a) => {
		const response = await fetch(a.href);
		return response.ok ? (await response.blob()).size : 0;
	}))`, chromedp.EvalAwaitPromise))
	if len(sizes) != 8 || slices.Contains(sizes, 0) {
		t.Errorf("the downloads have %v bytes", sizes)
	}
	b.await(`performance.getEntriesByType("resource").every((r) => r.name.startsWith(location.href))`)

	b.choose(3, "contours")
	b.awaitText("problem", "a map needs two axes")
	if err := server.Close(); err != nil {
		t.Fatal(err)
	}
	b.awaitText("offline", "does not answer")
}

func TestBrowserShowsAMillionPoints(t *testing.T) {
	s := &source{}
	s.set(rt.Synthetic(t, 1000, 1000, 4), "done", 1_000_000)
	b := open(t, start(t, s).Link)
	b.awaitFigure(" 1000000 0 done")
	started := time.Now()
	b.hover(0.7, 0.3)
	b.awaitText("tip", "phase\tout")
	t.Log("a hover took", time.Since(started))
	b.screenshot("million")
	started = time.Now()
	b.choose(0, "v2")
	b.awaitFigure("value=v2 1000000 0 done")
	t.Log("another column took", time.Since(started))
}
