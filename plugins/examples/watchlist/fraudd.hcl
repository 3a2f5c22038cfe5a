plugin "watchlist" {
  command = ["./watchlist"]
}

scorer "watchlist" {
  config {
    large     = 2000
    merchants = { "m-17" = 0.6, "m-204" = 0.3 }
  }
}
