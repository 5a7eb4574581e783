package launch

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestWarningTime(t *testing.T) {
	for limit, want := range map[string]float64{
		"": 180, "UNLIMITED": 180, "0": 180, "1": 15, "0:30": 15, "8": 120, "2:40": 40, "0:04:00": 60, "4:00:00": 180, "0-0:2": 30, "2-0": 180,
	} {
		if got, err := warningTime(limit); err != nil || got.Seconds() != want {
			t.Errorf("--time %s gives %v, %v", limit, got, err)
		}
	}
}

// The script is run by bash, with a program that prints its arguments and its input.
func TestUsersTextStaysTextInTheScript(t *testing.T) {
	const text = `it's "a" $HOME; ` + "`id` *"
	program := filepath.Join(t.TempDir(), text)
	if err := os.WriteFile(program, []byte("#!/bin/sh\nprintf '%s\\n' \"$@\"; cat"), 0o700); err != nil {
		t.Fatal(err)
	}
	batch, err := Slurm{Workers: 1, CPUs: 1, Program: program, Plugin: "/p " + text}.Scan("/"+text, []byte(text+"\n"), []string{"--no-refine"})
	if err != nil {
		t.Fatal(err)
	}
	got, err := exec.CommandContext(t.Context(), "bash", "-c", batch.Script()).Output()
	want := strings.Join([]string{"launch", "allocation", "--drain", "1m0s", "--plugin", "/p " + text, "--", "/" + text, "--no-refine", text, ""}, "\n")
	if err != nil || string(got) != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
}

func TestBadSlurmSettingsAreRefused(t *testing.T) {
	for want, s := range map[string]Slurm{
		"--workers":         {CPUs: 1},
		"not a Slurm time":  {Workers: 1, CPUs: 1, Time: "2h"},
		"control character": {Workers: 1, CPUs: 1, Account: "a\nb"},
	} {
		if _, err := s.Scan("/scan", nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestManifestsCarryTheImageAsText(t *testing.T) {
	k := Kubernetes{Name: "no", Image: `a"}#{{b`, Workers: 1, CPUs: 1, Storage: "1Gi", Memory: "1Gi"}
	text, err := k.Manifests()
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var object struct {
			Kind string
			Spec struct {
				Template struct {
					Spec struct{ Containers []struct{ Image string } }
				}
			}
		}
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		found = append(found, object.Kind)
		for _, c := range object.Spec.Template.Spec.Containers {
			found = append(found, c.Image)
		}
	}
	if got, want := strings.Join(found, " "), "Secret Secret Secret Service StatefulSet "+k.Image+" Deployment "+k.Image; got != want {
		t.Errorf("got %s", got)
	}
	for want, spoil := range map[string]func(*Kubernetes){
		"--image":     func(k *Kubernetes) { k.Image = "" },
		"--name":      func(k *Kubernetes) { k.Name = "My Scan" },
		"--namespace": func(k *Kubernetes) { k.Namespace = "a.b" },
		"--storage":   func(k *Kubernetes) { k.Storage = "10" },
	} {
		bad := k
		spoil(&bad)
		if _, err := bad.Manifests(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
