"""The jobs that users ask for, each giving a record that the layers above can show."""
