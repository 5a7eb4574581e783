package owner

import (
	"errors"
	"os"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"
)

// plant leaves the claim of another coordinator, which has no address to dial.
func plant(t *testing.T, dir string, r Record) *Claim {
	r.Token = "other"
	c := &Claim{dir: dir, record: r}
	if err := c.write(true); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTakeover(t *testing.T) {
	ended := exec.Command("true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SLURM_JOB_ID", "42")
	t.Setenv("SLURM_RESTART_COUNT", "1")
	me := self()
	for name, c := range map[string]struct {
		old       Record
		age, wait time.Duration
	}{
		"dead local process":     {old: Record{Host: me.Host, PID: ended.Process.Pid}},
		"restarted container":    {old: Record{Host: me.Host, PID: me.PID}},
		"requeued job":           {old: Record{Host: "far", Job: "42"}},
		"another step of my job": {old: Record{Host: "far", Job: "42", Restarts: "1"}, wait: SilenceLimit},
		"frozen local process":   {old: Record{Host: me.Host, PID: os.Getppid()}, wait: SilenceLimit},
		"silent elsewhere":       {old: Record{Host: "far", PID: ended.Process.Pid}, age: 10 * time.Second, wait: SilenceLimit - 10*time.Second},
		"long gone":              {old: Record{Host: "far"}, age: time.Hour, wait: minWatch},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := t.TempDir()
				old := plant(t, dir, c.old)
				time.Sleep(c.age)
				start, warned := time.Now(), false
				claim, err := Take(t.Context(), dir, func(*Record) { warned = true })
				if err != nil || time.Since(start) != c.wait || warned != (c.wait > 0) {
					t.Fatalf("took %v, want %v: %v", time.Since(start), c.wait, err)
				}
				if _, lost := errors.AsType[*BusyError](old.Renew()); !lost {
					t.Error("the old owner does not learn of its loss")
				}
				if err := old.Release(); err != nil || Live(dir) == nil {
					t.Errorf("the old owner released the new one's claim: %v", err)
				}
				if err := claim.Release(); err != nil || Live(dir) != nil {
					t.Errorf("the claim outlasts its release: %v", err)
				}
				if err := old.Renew(); !errors.Is(err, ErrLost) || Live(dir) != nil {
					t.Errorf("the old owner took the directory back: %v", err)
				}
			})
		})
	}
}

func TestLiveOwnerIsNotReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		old := plant(t, dir, Record{Host: "far"})
		time.AfterFunc(SilenceLimit-HeartbeatPeriod, func() { _ = old.Renew() })
		_, err := Take(t.Context(), dir, func(*Record) {})
		if _, busy := errors.AsType[*BusyError](err); !busy {
			t.Errorf("got %v", err)
		}
	})
}

func TestOnlyATornRecordIsReplaced(t *testing.T) {
	for text, torn := range map[string]bool{
		"": true, "\x00\x00\x00": true, recordStart[:7]: true, recordStart + "ABC\",\n": true,
		"the group's\n": false, "{}": false, "null": false, recordStart + "mine\"\n}": false,
	} {
		for _, hasStore := range []bool{false, true} {
			dir := t.TempDir()
			err := os.WriteFile(path(dir), []byte(text), 0o600)
			if hasStore {
				err = errors.Join(err, os.Mkdir(dir+"/store", 0o700))
			}
			if err != nil {
				t.Fatal(err)
			}
			_, err = Take(t.Context(), dir, nil)
			now, _ := os.ReadFile(path(dir))
			if replaced := torn && hasStore; replaced != (Live(dir) != nil) || replaced == errors.Is(err, ErrForeign) || replaced == (string(now) == text) {
				t.Errorf("%q, with a store: %v; got %v", text, hasStore, err)
			}
		}
	}
}

func TestOneProcessCannotClaimTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		first, err := Take(t.Context(), dir, nil)
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(HeartbeatPeriod, func() { _ = first.Renew() })
		if _, err := Take(t.Context(), dir, func(*Record) {}); !errors.As(err, new(*BusyError)) || first.Held() != nil {
			t.Errorf("got %v", err)
		}
	})
}
