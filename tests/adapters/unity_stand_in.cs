// Not Unity: the few parts of its API that the component uses, called in the order of its manual.
// The game is a walker that can pause, and draws a number in Awake, in Start and as it ends.
using System;
using System.Reflection;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace UnityEngine
{
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }
    public enum LogType { Log, Exception }

    public class GameObject
    {
        public static GameObject Find(string name) => name == "Player" ? new GameObject() : null;
        public object GetComponent(string type) => type == "Walker" ? Walker.Now : null;
    }

    public class MonoBehaviour
    {
        public bool enabled = true;
        public GameObject gameObject = new GameObject();
        public static void DontDestroyOnLoad(object target) { }
    }

    public static class Time { public static float timeScale = 1, fixedDeltaTime = 0.02f, captureDeltaTime; }
    public static class QualitySettings { public static int vSyncCount; }

    public static class Random
    {
        public static System.Random Dice = new System.Random();
        public static void InitState(int seed) { Dice = new System.Random(seed); }
    }

    public static class Application
    {
        public static bool runInBackground;
        public static int targetFrameRate;
        public static event Action<string, string, LogType> logMessageReceived;
        public static void Quit() { Environment.Exit(0); }
        public static void Log(Exception e) { logMessageReceived(e.GetType().Name + ": " + e.Message, e.StackTrace, LogType.Exception); }
    }

    namespace SceneManagement
    {
        public struct Scene { public string name; }
        public enum LoadSceneMode { Single }

        public static class SceneManager
        {
            public static event Action<Scene> sceneUnloaded;
            public static event Action<Scene, LoadSceneMode> sceneLoaded;
            static bool asked;
            public static Scene GetActiveScene() => new Scene { name = "Level" };
            public static void LoadScene(string name) { asked = true; }

            public static void BeginFrame()
            {
                if (!asked) return;
                asked = false;
                for (var n = 0; n < Walker.Now.x; n++) Random.Dice.Next();
                sceneUnloaded(GetActiveScene());
                Walker.Now = new Walker { awake = Random.Dice.Next() };
                sceneLoaded(GetActiveScene(), LoadSceneMode.Single);
                Walker.Now.start = Random.Dice.Next();
            }
        }
    }
}

class Walker
{
    public static Walker Now = new Walker();
    public int awake, start;
    public float x;

    static void Main()
    {
        var component = new BreakplayUnity { buttons = new[] { "pause", "trip" }, framesPerStep = 2 };
        component.values = Array.ConvertAll(new[] { "x", "awake", "start" }, name =>
            new BreakplayUnity.Value { name = name, gameObject = "Player", member = "Walker." + name });
        Action<string> call = name => typeof(BreakplayUnity)
            .GetMethod(name, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(component, null);
        for (call("Awake"); ; call("LateUpdate"))
        {
            SceneManager.BeginFrame();
            if (Time.timeScale > 0) Now.x += BreakplayUnity.GetAxis("Horizontal");
            if (BreakplayUnity.GetButtonDown("pause")) Time.timeScale = 1 - Time.timeScale;
            try { if (BreakplayUnity.GetButton("trip")) int.Parse("hat"); }
            catch (Exception error) { Application.Log(error); }
        }
    }
}
