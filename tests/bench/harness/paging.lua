-- A wrk script that pages through cursors. Its arguments are the cursors: one more than the
-- connections, since wrk builds one request that it does not send.
local cursors = {}

function init(arguments)
  for _, cursor in ipairs(arguments) do table.insert(cursors, cursor) end
end

function request()
  return wrk.format("POST", "/v1/cursors/" .. table.remove(cursors) .. "/next")
end

function response(status, headers, body)
  table.insert(cursors, body:match('"cursor":"(%x+)"'))
end
