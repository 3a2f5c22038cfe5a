http = ":1"
sever {}
server {
  htpp = ":1"
  grpc = 8411
}
server { http = ":99999" }
log "x" { level = loud }
plugin "acme" {
  command = "./acme"
  sha265  = "x"
  env     = { "A=B" = "c", D = [] }
}
plugin "bare" { pinned = "x" }
scorer "house" {
  plugin  = "acem"
  timeout = 5
  limit   = 3
}
scorer "House" { modl = "x" }
scorer "../up" {}
scorer {}
scorer "kestrel" {
  model = "a"
  model = "b"
  config {
    since = 2026-01-31
    home  = "${HOME}"
    big   = 1e999
    o     = { a = 1, a = 2 }
    n "x" {}
  }
}
policy {
  scorer     = "kestral"
  mode       = "hard"
  on_failure = "legitimate"
}
data {
  label       = ["a"]
  table       = "maybe"
  timezone    = "Mars/Base"
  label_delay = "-1d"
  ignore      = ["a"]
  keep        = ["A"]
  map         = { attributes.x = "X" }
}
