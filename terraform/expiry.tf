locals {
  log_expiry_days = try(coalesce(var.storage.log_expiry_days, var.settings.compact.log_expiry_days), null)

  expiry_alerts = local.log_expiry_days == null ? {} : {
    log_expiry_late = {
      title    = "Log expiry late"
      meaning  = "Log files are still there over two days after they were due to expire, or compact has not run for a day."
      query    = "absent(sum(increase(${local.series.expiries}{${local.on_run},outcome=\"on_time\"}[24h])) > 0) or sum(increase(${local.series.expiries}{${local.on_run},outcome=\"late\"}[2h])) > 0"
      duration = local.after_a_day
    }
  }
}
