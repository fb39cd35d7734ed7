"""For each real agent: what points it at the scripted model, and what it calls its tools."""

import json
from pathlib import Path

import tomlkit
from agents.wire_formats import Call

_QUIET = {
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}


def _save(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings) if path.suffix == ".json" else tomlkit.dumps(settings))


class Program:
    shell_tool, write_tool, path_key, tower_prefix = "Bash", "Write", "file_path", "mcp__tower__"
    other_model = "other"
    steers, reports_cost, reports_context = False, False, True

    @property
    def name(self):
        return type(self).__name__.lower()

    def write(self, path, content):
        return Call(self.write_tool, {self.path_key: str(path), "content": content})

    def shell(self, command):
        return Call(self.shell_tool, {"command": command, "description": "Run it"})

    def shell_that_asks(self, command):
        return self.shell(command)

    def tower(self, tool, **arguments):
        return Call(f"{self.tower_prefix}tower_{tool}", arguments)


class Claude(Program):
    other_model = "haiku"
    steers = reports_cost = True

    def connect(self, home, url):
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "sk-ant-dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }

    def log_out(self, env):
        del env["ANTHROPIC_API_KEY"]


class Codex(Program):
    other_model = "gpt-6-sol"
    steers = True

    def connect(self, home, url):
        provider = {"name": "scripted", "base_url": f"{url}/v1", "env_key": "DUMMY_KEY"}
        provider |= {"wire_api": "responses", "request_max_retries": 0, "stream_max_retries": 0}
        settings = {"model_provider": "scripted", "check_for_update_on_startup": False}
        tables = {"analytics": {"enabled": False}, "model_providers": {"scripted": provider}}
        _save(home / ".codex/config.toml", settings | tables)
        return {"DUMMY_KEY": "dummy", "NO_BROWSER": "1"}

    def log_out(self, env):
        env["OPENAI_API_KEY"] = "dummy"  # which it ignores until it is given it at a login
        config = Path(env["HOME"], ".codex/config.toml")
        config.write_text(config.read_text().replace('env_key = "DUMMY_KEY"', "requires_openai_auth = true"))

    def write(self, path, content):
        added = "".join(f"+{line}\n" for line in content.splitlines())
        return self._script("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n")

    def shell(self, command, **more):
        return self._script("exec_command", {"cmd": command, "yield_time_ms": 30_000, **more})

    def shell_that_asks(self, command):
        """Inside its sandbox Codex asks for nothing."""
        return self.shell(command, sandbox_permissions="require_escalated", justification="It needs more.")

    def tower(self, tool, **arguments):
        return self._script(f"{self.tower_prefix}tower_{tool}", arguments)

    def _script(self, tool, arguments):
        """Its current models reach every tool through JavaScript."""
        patience = '// @exec: {"yield_time_ms": 300000}'
        return Call("exec", f"{patience}\ntext(await tools.{tool}({json.dumps(arguments)}));")


class Gemini(Program):
    shell_tool, write_tool, tower_prefix = "run_shell_command", "write_file", "mcp_tower_"
    other_model = "gemini-2.5-flash-lite"

    def connect(self, home, url):
        login = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        _save(home / ".gemini/settings.json", _QUIET | login | {"model": {"name": "gemini-2.5-pro"}})
        return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy", "NO_BROWSER": "true"}


class Opencode(Program):
    shell_tool, write_tool, path_key, tower_prefix = "bash", "write", "filePath", "tower_"
    other_model = "scripted/other"
    reports_cost = True

    def connect(self, home, url):
        model = {"tool_call": True, "limit": {"context": 200_000, "output": 8000}}
        model["cost"] = {"input": 3, "output": 15}
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {"m": model, "other": model}}
        provider["options"] = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
        settings = {"model": "scripted/m", "small_model": "scripted/m", "provider": {"scripted": provider}}
        _save(home / ".config/opencode/opencode.json", settings | {"enabled_providers": ["scripted"]})
        offline = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {f"OPENCODE_DISABLE_{what}": "1" for what in offline} | {"npm_config_offline": "true"}


class Kimi(Program):
    path_key = "path"
    steers = True

    def connect(self, home, url):
        provider = {"type": "openai", "base_url": f"{url}/v1", "api_key": "dummy"}
        model = {"provider": "scripted", "max_context_size": 200_000}
        models = {name: model | {"model": name} for name in ("m", "other")}
        settings = {"telemetry": False, "default_model": "m", "providers": {"scripted": provider}}
        _save(home / ".kimi-code/config.toml", settings | {"models": models})
        return {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}


class Qwen(Program):
    shell_tool, write_tool = "run_shell_command", "write_file"

    def connect(self, home, url):
        login = {"security": {"auth": {"selectedType": "openai"}}}
        other = {"id": "other", "baseUrl": f"{url}/v1", "envKey": "OPENAI_API_KEY"}
        _save(home / ".qwen/settings.json", _QUIET | login | {"modelProviders": {"openai": [other]}})
        return {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "m", "OPENAI_API_KEY": "dummy"}


PROGRAMS = {program.name: program for program in (Claude(), Codex(), Gemini(), Opencode(), Kimi(), Qwen())}
