mock_provider "google" {
  source = "./tests/mocks"
}

run "pull_by_default" {
  variables {
    project_id       = "acme-data"
    iam_wait_seconds = 0
    bundle           = "versions.tf"
    delivery         = "pull"
  }

  assert {
    condition     = keys(local.urls) == ["drain", "merge", "refresh"]
    error_message = "Nothing is pushed, so there is no ingest."
  }
}
