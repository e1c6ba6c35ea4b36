// Connects a C# game to breakplay. Copy this file into the project; see docs/csharp.md.
// It speaks version 1 of the bridge protocol, and needs only C# 6 and the base class library.
#if NET5_0_OR_GREATER
#pragma warning disable 8600, 8601, 8602, 8603, 8604, 8605, 8618, 8625 // C# 6 cannot mark what may be null.
#endif
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Text.RegularExpressions;

namespace Breakplay
{
    /// <summary>What the player does in one step.</summary>
    public sealed class Move
    {
        /// <summary>An index into Bridge.Actions.</summary>
        public int Action;
        /// <summary>For each of Bridge.Buttons, whether it is held.</summary>
        public bool[] Buttons;
        /// <summary>For each of Bridge.Axes, its value.</summary>
        public double[] Axes;
    }

    /// <summary>An analogue input, and its range.</summary>
    public sealed class Axis
    {
        public readonly string Name;
        public readonly double Low, High;

        public Axis(string name, double low = -1, double high = 1)
        {
            Name = name;
            Low = low;
            High = high;
        }
    }

    /// <summary>What the game says of itself after a reset or a step.</summary>
    public sealed class Report
    {
        internal readonly Dictionary<string, object> Values = new Dictionary<string, object>();
        public double Reward;
        public bool Done;

        /// <summary>A number, bool, text or enum, or a list or dictionary of those.</summary>
        public object this[string name] { set { Values[name] = value; } }
    }

    /// <summary>Set the fields, and then call Run, or call Next in the game's own loop.</summary>
    public sealed class Bridge
    {
        /// <summary>The player does one of these in a step.</summary>
        public string[] Actions;
        /// <summary>The player holds any of these together.</summary>
        public string[] Buttons;
        public Axis[] Axes;
        public double StepsPerSecond;

        /// <summary>Start a new run, with all of its noise drawn from this seed.</summary>
        public Action<int> OnReset;
        public Action<Report> OnReport;

        /// <summary>Optional: false while a reset takes frames, as a scene load does.</summary>
        public Func<bool> IsReady;
        /// <summary>Optional: the Actions that are enabled now, in a fixed order.</summary>
        public Func<IEnumerable<int>> Legal;
        /// <summary>Optional, as a pair: the whole state, random generator included.</summary>
        public Func<string> Save;
        public Action<string> Restore;
        /// <summary>Optional: the screen now, as a PNG file.</summary>
        public Func<byte[]> Frame;

        static readonly string Token = Environment.GetEnvironmentVariable("BREAKPLAY_TOKEN");

        readonly Queue<object> batch = new Queue<object>();
        readonly StringBuilder line = new StringBuilder();
        readonly Report report = new Report();
        StreamReader reader;
        Stream stream;
        object id;
        bool resetting, stepping, over;

        /// <summary>Whether breakplay started this process.</summary>
        public static bool Requested => !string.IsNullOrEmpty(Token);

        /// <summary>One of the spec's [game] options, or the fallback if it is not there.</summary>
        public static T Option<T>(string name, T fallback)
        {
            var text = Environment.GetEnvironmentVariable("BREAKPLAY_OPTIONS") ?? "{}";
            object value;
            if (!((Dictionary<string, object>)Json.Parse(text)).TryGetValue(name, out value))
                return fallback;
            if (value is T) return (T)value;
            return (T)Convert.ChangeType(value, typeof(T), CultureInfo.InvariantCulture);
        }

        /// <summary>Plays until breakplay hangs up. An exception is reported as a crash.</summary>
        public void Run(Action<Move> step)
        {
            try
            {
                for (Move move; (move = Next()) != null;) step(move);
            }
            catch (Exception error)
            {
                if (stream == null) throw;
                Crash(error);
            }
        }

        /// <summary>
        /// Call this at the start of each fixed step. It reports the last step and waits for the
        /// next move. It returns null when breakplay has hung up: the game should then quit.
        /// </summary>
        public Move Next()
        {
            if (stream == null) Connect();
            while (!over)
            {
                if (resetting && IsReady != null && !IsReady()) return MoveOf(null);
                if (resetting || stepping) SendReport();
                if (batch.Count > 0)
                {
                    stepping = true;
                    return MoveOf(batch.Dequeue());
                }
                Serve(Receive());
            }
            return null;
        }

        /// <summary>Reports an exception that the engine caught. Next then returns null.</summary>
        public void Crash(Exception error)
        {
            error = error.GetBaseException();
            Crash(error.GetType().Name, error.Message, error.StackTrace);
        }

        /// <summary>The same, for an engine that gives only text.</summary>
        public void Crash(string cause, string message, string stackTrace)
        {
            if (stream == null) return;
            Send(new Dictionary<string, object> {
                { "crash", cause }, { "message", message },
                { "where", Place(stackTrace ?? "") }, { "traceback", stackTrace },
            });
            over = true;
        }

        // The game's own line says more than the line of the library that it called.
        static string Place(string stackTrace)
        {
            var frames = stackTrace.Split('\n').Select(frame => frame.Trim());
            var own = frames.FirstOrDefault(frame => frame != "" && !Regex.IsMatch(
                frame, @"^(at )?(\(wrapper|(System|Microsoft|Mono|Unity\w*|Godot)\.)")) ?? "";
            var file = Regex.Match(own, @"([^/\\ ]+\.cs):(?:line )?(\d+)");
            if (file.Success) return file.Groups[1].Value + ":" + file.Groups[2].Value;
            return Regex.Match(own, @"^(?:at )?([^ (]*)").Groups[1].Value;
        }

        void Connect()
        {
            if (!Requested)
                throw new InvalidOperationException(
                    "breakplay did not start this game. Test Bridge.Requested first.");
            var client = new TcpClient(AddressFamily.InterNetwork) { NoDelay = true };
            var port = int.Parse(Environment.GetEnvironmentVariable("BREAKPLAY_PORT"));
            client.Connect(IPAddress.Loopback, port);
            stream = client.GetStream();
            reader = new StreamReader(stream, Encoding.UTF8, false, 1 << 14);
            var problem = OnReset == null ? "set Bridge.OnReset."
                : OnReport == null ? "set Bridge.OnReport."
                : (Save == null) != (Restore == null) ? "set both Bridge.Save and Bridge.Restore."
                : null;
            Send(problem == null ? Hello() : new Dictionary<string, object> { { "error", problem } });
            over = problem != null;
        }

        Dictionary<string, object> Hello()
        {
            var can = new List<string>();
            if (Frame != null) can.Add("frame");
            if (Legal != null) can.Add("legal");
            if (Save != null) can.Add("save");
            var hello = new Dictionary<string, object> { { "protocol", 1 }, { "can", can } };
            if (Actions != null) hello["actions"] = Actions;
            if (Buttons != null) hello["buttons"] = Buttons;
            if (Axes != null)
                hello["axes"] = Axes.ToDictionary(a => a.Name, a => new[] { a.Low, a.High });
            if (StepsPerSecond > 0) hello["steps_per_second"] = StepsPerSecond;
            return hello;
        }

        void Serve(Dictionary<string, object> request)
        {
            if (request == null)
            {
                over = true;
                return;
            }
            id = request["id"];
            switch ((string)request["do"])
            {
                case "reset":
                    resetting = true;
                    OnReset(unchecked((int)(long)(double)request["seed"]));
                    break;
                case "step":
                    foreach (var action in (List<object>)request["actions"]) batch.Enqueue(action);
                    break;
                case "save":
                    Send(new Dictionary<string, object> { { "id", id }, { "saved", Save() } });
                    break;
                case "restore":
                    Restore((string)request["saved"]);
                    Send(new Dictionary<string, object> { { "id", id } });
                    break;
                case "frame":
                    var png = Convert.ToBase64String(Frame());
                    Send(new Dictionary<string, object> { { "id", id }, { "png", png } });
                    break;
            }
        }

        void SendReport()
        {
            resetting = stepping = false;
            report.Values.Clear();
            report.Reward = 0;
            report.Done = false;
            OnReport(report);
            var reply = new Dictionary<string, object> { { "id", id }, { "state", report.Values } };
            if (report.Reward != 0) reply["reward"] = report.Reward;
            if (report.Done) reply["done"] = true;
            if (Legal != null) reply["legal"] = Legal();
            if (report.Done) batch.Clear();
            Send(reply);
        }

        // With no action, the move of a player who does nothing.
        Move MoveOf(object action)
        {
            var parts = action as Dictionary<string, object>;
            var move = new Move();
            if (Actions != null && action != null)
                move.Action = (int)(double)(parts == null ? action : parts["actions"]);
            if (Buttons != null)
                move.Buttons = Array.ConvertAll(
                    Numbers(parts == null ? action : parts["buttons"], Buttons.Length), n => n != 0);
            if (Axes != null)
                move.Axes = Numbers(parts == null ? action : parts["axes"], Axes.Length);
            return move;
        }

        static double[] Numbers(object list, int count)
        {
            return list == null ? new double[count] : ((List<object>)list).Cast<double>().ToArray();
        }

        Dictionary<string, object> Receive()
        {
            try
            {
                var text = reader.ReadLine();
                return text == null ? null : (Dictionary<string, object>)Json.Parse(text);
            }
            catch (IOException)
            {
                return null;
            }
        }

        void Send(Dictionary<string, object> message)
        {
            if (over) return;
            line.Clear().Append(Token).Append(' ');
            Json.Write(line, message, 0);
            var bytes = Encoding.UTF8.GetBytes(line.Append('\n').ToString());
            try
            {
                stream.Write(bytes, 0, bytes.Length);
            }
            catch (IOException)
            {
                over = true;
            }
        }
    }

    // Engines differ in which JSON library they have, if any. This reads only what breakplay writes.
    static class Json
    {
        const int MostDepth = 30;
        static readonly CultureInfo Plain = CultureInfo.InvariantCulture;

        public static void Write(StringBuilder to, object value, int depth)
        {
            if (depth > MostDepth)
                throw new ArgumentException("A reported value is nested too deep.");
            if (value == null) to.Append("null");
            else if (value is int) to.Append(((int)value).ToString(Plain));
            else if (value is bool) to.Append((bool)value ? "true" : "false");
            else if (value is double || value is float) WriteReal(to, (IFormattable)value);
            else if (value is string || value is char || value is Enum) WriteText(to, value.ToString());
            else if (value is decimal || value.GetType().IsPrimitive)
                to.Append(Convert.ToString(value, Plain));
            else if (value is IDictionary) WriteTable(to, (IDictionary)value, depth);
            else if (value is IEnumerable) WriteList(to, (IEnumerable)value, depth);
            else
                throw new ArgumentException(
                    "Cannot report a " + value.GetType().Name + ". Report its numbers one by one.");
        }

        static void WriteReal(StringBuilder to, IFormattable number)
        {
            // The invariant culture spells NaN and Infinity as the protocol does.
            to.Append(number.ToString("R", Plain));
        }

        static void WriteText(StringBuilder to, string text)
        {
            to.Append('"');
            foreach (var c in text)
            {
                if (c < ' ' || c == '"' || c == '\\') to.Append("\\u").Append(((int)c).ToString("x4"));
                else to.Append(c);
            }
            to.Append('"');
        }

        static void WriteTable(StringBuilder to, IDictionary table, int depth)
        {
            var separator = "";
            to.Append('{');
            foreach (DictionaryEntry entry in table)
            {
                WriteText(to.Append(separator), Convert.ToString(entry.Key, Plain));
                Write(to.Append(':'), entry.Value, depth + 1);
                separator = ",";
            }
            to.Append('}');
        }

        static void WriteList(StringBuilder to, IEnumerable items, int depth)
        {
            var separator = "";
            to.Append('[');
            foreach (var item in items)
            {
                Write(to.Append(separator), item, depth + 1);
                separator = ",";
            }
            to.Append(']');
        }

        public static object Parse(string text)
        {
            var at = 0;
            return Read(text, ref at);
        }

        static object Read(string text, ref int at)
        {
            var first = Skip(text, ref at);
            if (first == '"') return ReadText(text, ref at);
            if (first == '[')
            {
                var list = new List<object>();
                for (at++; Skip(text, ref at) != ']';) list.Add(Read(text, ref at));
                at++;
                return list;
            }
            if (first == '{')
            {
                var table = new Dictionary<string, object>();
                for (at++; Skip(text, ref at) != '}';)
                    table.Add(ReadText(text, ref at), Read(text, ref at));
                at++;
                return table;
            }
            var start = at;
            while (at < text.Length && ",]} ".IndexOf(text[at]) < 0) at++;
            if (first == 'n') return null;
            if (first == 't' || first == 'f') return first == 't';
            return double.Parse(text.Substring(start, at - start), Plain);
        }

        static char Skip(string text, ref int at)
        {
            while (text[at] == ' ' || text[at] == ',' || text[at] == ':') at++;
            return text[at];
        }

        static string ReadText(string text, ref int at)
        {
            var read = new StringBuilder();
            for (at++; text[at] != '"'; at++)
            {
                if (text[at] != '\\') read.Append(text[at]);
                else if (text[++at] != 'u') read.Append("\"\\/\b\f\n\r\t"["\"\\/bfnrt".IndexOf(text[at])]);
                else
                {
                    read.Append((char)Convert.ToInt32(text.Substring(at + 1, 4), 16));
                    at += 4;
                }
            }
            at++;
            return read.ToString();
        }
    }
}
