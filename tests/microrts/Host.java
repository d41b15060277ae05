// Plays games in the real MicroRTS, and writes each as a trace. It reads one game a line:
//   map, unit table, fog, limit, first player, second player, trace
// A table is VERSION:CLASH or an XML file. A player is a class, xml:PORT or json:PORT for
// MicroRTS's own SocketAI, wild:SEED, or script:ORDERS. It prints the illegal orders of each game.
import ai.core.*;
import ai.socket.SocketAI;
import java.io.*;
import java.util.*;
import java.util.zip.*;
import rts.*;
import rts.units.*;
import util.*;

public class Host {
    interface Player { PlayerAction orders(int side, GameState view) throws Exception; }

    // A connection is kept for every later game that names it, with the same table.
    static final Map<String, AI> connections = new HashMap<>();
    static final Map<String, UnitTypeTable> tables = new HashMap<>();

    // Mostly legal orders that ignore all claims and costs, and some that are illegal or too early.
    static Player wild(Random chance, UnitTypeTable table) {
        return (side, view) -> {
            PlayerAction orders = new PlayerAction();
            for (Unit unit : view.getUnits()) {
                boolean isBusy = view.getActionAssignment(unit) != null;
                if (unit.getPlayer() != side || isBusy && chance.nextInt(300) > 0) continue;
                List<UnitAction> legal = unit.getUnitActions(view, 1 + chance.nextInt(12));
                UnitAction order = legal.get(chance.nextInt(legal.size()));
                for (UnitAction other : legal)
                    if (other.getType() > UnitAction.TYPE_MOVE && chance.nextInt(4) == 0) order = other;
                int types = table.getUnitTypes().size(), way = chance.nextInt(4);
                switch (chance.nextInt(40)) {
                    case 0 -> order = new UnitAction(1 + chance.nextInt(3), way);
                    case 1 -> order = new UnitAction(4, way, table.getUnitType(chance.nextInt(types)));
                    case 2 -> order = new UnitAction(5, unit.getX() + way - 1, unit.getY() + 1);
                    default -> {}
                }
                orders.addUnitAction(unit, order);
            }
            return orders;
        };
    }

    // Orders are "TIME X Y ORDER PARAMETER [Y or TYPE]", with semicolons between. Each is given to
    // the unit on (X, Y) at the first tick from TIME on at which that is free.
    static Player script(String text, UnitTypeTable table) {
        List<String> left = new ArrayList<>(List.of(text.split(";")));
        return (side, view) -> {
            PlayerAction orders = new PlayerAction();
            for (String order : List.copyOf(left)) {
                String[] words = order.trim().split(" ");
                if (words.length < 5 || Integer.parseInt(words[0]) > view.getTime()) continue;
                int[] n = Arrays.stream(words, 1, 5).mapToInt(Integer::parseInt).toArray();
                Unit unit = view.getPhysicalGameState().getUnitAt(n[0], n[1]);
                if (unit == null || view.getActionAssignment(unit) != null) continue;
                if (orders.getAction(unit) != null) continue;
                left.remove(order);
                orders.addUnitAction(unit,
                    n[2] == 4 ? new UnitAction(4, n[3], table.getUnitType(words[5]))
                    : n[2] == 5 ? new UnitAction(5, n[3], Integer.parseInt(words[5]))
                    : new UnitAction(n[2], n[3]));
            }
            return orders;
        };
    }

    static Player player(String name, int side, UnitTypeTable table) throws Exception {
        String[] parts = name.split(":", 2);
        if (parts[0].equals("wild")) return wild(new Random(Long.parseLong(parts[1])), table);
        if (parts[0].equals("script")) return script(parts[1], table);
        if (parts.length == 1)
            return ((AI) Class.forName(name).getConstructor(UnitTypeTable.class).newInstance(table))::getAction;
        String key = name + " " + side + " " + table.hashCode();
        int language = parts[0].equals("xml") ? SocketAI.LANGUAGE_XML : SocketAI.LANGUAGE_JSON;
        if (connections.containsKey(key)) connections.get(key).reset();
        else connections.put(key, new SocketAI(100, -1, "127.0.0.1", Integer.parseInt(parts[1]), language, table));
        return connections.get(key)::getAction;
    }

    static UnitTypeTable table(String name) throws Exception {
        if (name.endsWith(".xml"))
            return UnitTypeTable.fromXML(new org.jdom.input.SAXBuilder().build(new File(name)).getRootElement());
        return new UnitTypeTable(name.charAt(0) - '0', name.charAt(2) - '0');
    }

    static int play(String[] game) throws Exception {
        if (!tables.containsKey(game[1])) tables.put(game[1], table(game[1]));
        UnitTypeTable table = tables.get(game[1]);
        GameState state = new GameState(PhysicalGameState.load(game[0], table), table);
        Player[] players = { player(game[4], 0, table), player(game[5], 1, table) };
        // MicroRTS draws clashes and damage from these. Seeded, a line always gives the same game.
        for (Class<?> owner : List.of(GameState.class, UnitAction.class)) {
            java.lang.reflect.Field chance = owner.getDeclaredField("r");
            chance.setAccessible(true);
            ((Random) chance.get(null)).setSeed((game[4] + game[5]).hashCode());
        }
        Trace trace = new Trace(table);
        int illegal = 0;
        for (boolean isOver = false; !isOver && state.getTime() < Integer.parseInt(game[3]); isOver = state.cycle()) {
            TraceEntry entry = new TraceEntry(state.getPhysicalGameState().clone(), state.getTime());
            PlayerAction[] orders = new PlayerAction[2];
            for (int side = 0; side < 2; side++) {
                GameState view = game[2].equals("1") ? new PartiallyObservableGameState(state, side) : state;
                orders[side] = players[side].orders(side, view);
                for (Pair<Unit, UnitAction> order : orders[side].getActions())
                    if (!order.m_a.canExecuteAction(order.m_b, state)) illegal++;
                entry.addPlayerAction(orders[side].clone());
            }
            if (state.getTime() == 0 || !entry.getActions().isEmpty()) trace.addEntry(entry);
            for (PlayerAction each : orders) state.issueSafe(each);
        }
        trace.addEntry(new TraceEntry(state.getPhysicalGameState().clone(), state.getTime()));
        try (ZipOutputStream zip = new ZipOutputStream(new FileOutputStream(game[6]))) {
            zip.putNextEntry(new ZipEntry("game.xml"));
            XMLWriter xml = new XMLWriter(new BufferedWriter(new OutputStreamWriter(zip)));
            trace.toxml(xml);
            xml.flush();
        }
        return illegal;
    }

    public static void main(String[] arguments) throws Exception {
        PrintStream results = System.out;
        System.setOut(System.err);
        for (String line : new BufferedReader(new InputStreamReader(System.in)).lines().toList())
            results.println(play(line.split("\t")));
    }
}
