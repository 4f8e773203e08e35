-- The configuration in the docs, in headless Neovim: warnings, Dafny's result on save, hover, a fix, a rule's page.

local docs = table.concat(vim.fn.readfile(arg[1]), "\n")
assert(load(docs:match("```lua\n(.-)```")))()

local function step(name, condition)
  assert(vim.wait(120000, condition, 50), name .. " timed out with " .. vim.inspect(vim.diagnostic.get(0)))
  io.stdout:write("ok  ", name, "\n")
end

local function shows(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic) return diagnostic.code == code end)
end

local function replace(old, new)
  local line = assert(vim.fn.search("\\V" .. old, "w"))
  vim.fn.setline(line, vim.fn.substitute(vim.fn.getline(line), "\\V" .. old, new, ""))
end

local function hover(word)
  vim.fn.search(word, "w")
  local buffer = vim.api.nvim_get_current_buf()
  vim.lsp.buf.hover()
  vim.wait(10000, function() return vim.b[buffer].lsp_floating_preview ~= nil end)
  local window = vim.b[buffer].lsp_floating_preview
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
  vim.api.nvim_win_close(window, true)
  vim.b[buffer].lsp_floating_preview = nil
  return table.concat(lines, "\n")
end

local function code_action(word, title)
  vim.fn.search(word, "w")
  vim.ui.select = function(items, _, choose)
    choose(vim.iter(items):find(function(item) return item.action.title:find(title, 1, true) end))
  end
  vim.lsp.buf.code_action()
end

-- Stands for nvim-lspconfig's entry: another server, under the name `dafny`, on the same buffers.
vim.lsp.config("dafny", {
  filetypes = { "dafny" },
  cmd = function()
    return {
      request = function(method, _, reply)
        vim.schedule_wrap(reply)(nil, method == "initialize" and { capabilities = {} } or nil)
        return true, 1
      end,
      notify = function() return true end,
      is_closing = function() return false end,
      terminate = function() end,
    }
  end,
})
vim.lsp.enable("dafny")

vim.cmd.edit("story.dfy")
step("both warnings appear", function() return shows("unbound-ensures") and shows("tautological-postcondition") end)
step("it runs beside the server named dafny", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 2 end)

replace("ensures true", "/* é😀 */ ensures true")
step("columns count bytes", function()
  local warning = shows("tautological-postcondition")
  return warning and warning.end_col == #vim.fn.getline(warning.lnum + 1)
end)

replace("x + 1", "x")
vim.cmd("silent write")
step("saving shows Dafny's error", function() return shows("verifier") and shows("verifier").source == "dafny" end)

replace("y := x;", "y := x + 1;")
vim.cmd("silent write")
step("hover shows the layer", function() return hover("Next"):find("Layer 1 of 3") end)

step("the mended method is unbound", function() return shows("unbound-ensures") and not shows("verifier") end)
code_action("y > 0", "IsPositive(y)")
step("the fix takes the warning away", function()
  return vim.fn.search("ensures IsPositive(y)", "nw") > 0 and not shows("unbound-ensures")
end)

vim.cmd("silent write")
code_action("true", "Explain tautological-postcondition")
step("the rule's page opens", function() return vim.fn.expand("%:t") == "tautological-postcondition.dfyaudit.md" end)

vim.cmd.edit("sort.dfy")
step("hover shows the witness", function() return shows("trivial-implementation") and hover("Sort("):find("r = %[%]") end)
