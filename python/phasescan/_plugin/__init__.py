"""The process that runs a Python plugin. It keeps the agreement of the Go package worker/internal/link."""
