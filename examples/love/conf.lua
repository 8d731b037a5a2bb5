---@param config table
function love.conf(config)
  config.window.title, config.window.width, config.window.height = "Chase", 840, 520
  config.modules.audio, config.modules.sound, config.modules.joystick = false, false, false
  if os.getenv("AUTOPLAY") then
    config.modules.window, config.modules.graphics = false, false
  end
end
