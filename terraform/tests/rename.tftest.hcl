mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id       = "acme-data"
  iam_wait_seconds = 0
  bundle           = "versions.tf"
}

run "before_a_rename" {}

run "another_name_is_refused" {
  command = plan

  variables {
    name = "renamed"
  }

  expect_failures = [google_pubsub_subscription.dead_letters, terraform_data.log_location]
}

run "another_topic_is_refused" {
  command = plan

  variables {
    topic = { existing = "projects/elsewhere/topics/mics" }
  }

  expect_failures = [google_pubsub_subscription.feed]
}

run "another_folder_is_refused" {
  command = plan

  variables {
    replication = { id = "renamed" }
  }

  expect_failures = [terraform_data.log_location]
}

run "another_id_in_the_same_folder_is_not" {
  command = plan

  variables {
    replication = { id = "renamed", path = "replication=martsync" }
  }
}
