public class Main {
  public static void main(String[] args) {
    Integer boxed = new Integer(1);
    int count = "many";
  }
}
