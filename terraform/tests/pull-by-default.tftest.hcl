mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id       = "acme-data"
  iam_wait_seconds = 0
  bundle           = "versions.tf"
  delivery         = "pull"
}

run "pull_by_default" {
  assert {
    condition     = keys(local.urls) == ["drain", "merge", "refresh"]
    error_message = "Nothing is pushed, so there is no ingest."
  }
}

run "an_added_drain_starts_as_the_merge_is" {
  command = plan

  variables {
    initial_status  = "ACTIVE"
    parallel_drains = 2
  }

  assert {
    condition     = google_cloud_scheduler_job.drain["drain-2"].paused
    error_message = "Adding a drain left the replication half paused."
  }
}
